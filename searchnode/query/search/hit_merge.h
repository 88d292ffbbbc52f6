#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "searchnode/query/search/group_table.h"

namespace freshet::query {

/// The first `query.limit` hits of all columns, which are moved out of the replies.
std::vector<Hit> merge_hits(const ColumnQuery& query, const GroupTable& groups, std::span<Reply> replies);

std::uint64_t merge_total(const ColumnQuery& query, const GroupTable& groups, std::span<const Reply> replies);

}  // namespace freshet::query

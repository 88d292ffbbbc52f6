#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "searchnode/coordinate/merged_groups.h"

namespace freshet::coordinate {

/// The first `query.limit` hits of all columns, which are moved out of the replies.
std::vector<Hit> merge_hits(const ColumnQuery& query, const MergedGroups& groups, std::span<TaskResult> replies);

std::uint64_t merge_total(const ColumnQuery& query, const MergedGroups& groups, std::span<const TaskResult> replies);

}  // namespace freshet::coordinate

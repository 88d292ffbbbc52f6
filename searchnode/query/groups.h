#pragma once

#include <span>

#include "searchnode/query/column_query.h"

namespace freshet::inline query {

/// Passes the documents that share a group with one of the hits.
Filter in_groups_of(const Grouping& grouping, std::span<const Hit> hits);

}  // namespace freshet::inline query

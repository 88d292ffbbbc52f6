#pragma once

#include <span>
#include <vector>
#include "searchnode/query/column_query.h"
#include "searchnode/query/scalar_view.h"

namespace freshet::inline query {

/// No keys stand for the score, descending.
std::span<const SortKey> keys_or_default(const std::vector<SortKey>& sort);
/// Negative if `a` comes first. Nulls come last in both directions.
int compare_in_direction(const SortKey& key, const ScalarView& a, const ScalarView& b);
/// By the sort keys alone: negative if `a` comes first, and 0 in a tie.
int compare_values(const std::vector<SortKey>& sort, const SortPosition& a, const SortPosition& b);
/// Whether `a` comes before `b`.
bool precedes(const std::vector<SortKey>& sort, const SortPosition& a, const SortPosition& b);

}  // namespace freshet::inline query

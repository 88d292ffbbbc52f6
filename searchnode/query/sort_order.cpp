#include "searchnode/query/sort_order.h"
#include <algorithm>

namespace freshet::inline query {

int compare_in_direction(const SortKey& key, const ScalarView& a, const ScalarView& b) {
  const int order = compare_views(a, b);
  return key.descending && !is_null(a) && !is_null(b) ? -order : order;
}

std::span<const SortKey> keys_or_default(const std::vector<SortKey>& sort) {
  static const SortKey by_score;
  return sort.empty() ? std::span(&by_score, 1) : std::span(sort);
}

int compare_values(const std::vector<SortKey>& sort, const SortPosition& a, const SortPosition& b) {
  const std::span<const SortKey> keys = keys_or_default(sort);
  for (std::size_t i = 0; i < std::min({keys.size(), a.values.size(), b.values.size()}); ++i) {
    if (const int order = compare_in_direction(keys[i], view_of(a.values[i]), view_of(b.values[i])); order != 0) {
      return order;
    }
  }
  return 0;
}

bool precedes(const std::vector<SortKey>& sort, const SortPosition& a, const SortPosition& b) {
  const int order = compare_values(sort, a, b);
  return order != 0 ? order < 0 : a.key < b.key;
}

}  // namespace freshet::inline query

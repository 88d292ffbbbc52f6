#pragma once

#include <algorithm>
#include <vector>

#include "searchnode/index/segment/value_order.h"

namespace freshet::index {

/// A set of integers: ranges that ascend, and neither touch nor are empty.
using Ranges = std::vector<NumberRange>;

/// From ranges of any kind.
Ranges united(Ranges ranges);
Ranges complement(const Ranges& ranges);
Ranges intersection(const Ranges& a, const Ranges& b);

inline bool holds(const Ranges& ranges, std::int64_t number) {
  const auto range = std::ranges::lower_bound(ranges, number, {}, &NumberRange::high);
  return range != ranges.end() && range->low <= number;
}

}  // namespace freshet::index

#include "searchnode/index/filtering/ranges.h"

namespace freshet::index {

Ranges united(Ranges ranges) {
  std::erase_if(ranges, [](NumberRange range) { return range.low > range.high; });
  std::ranges::sort(ranges, {}, &NumberRange::low);
  std::size_t count = 0;
  for (const NumberRange range : ranges) {
    if (count != 0 && (ranges[count - 1].high == kGreatest || range.low <= ranges[count - 1].high + 1)) {
      ranges[count - 1].high = std::max(ranges[count - 1].high, range.high);
    } else {
      ranges[count++] = range;
    }
  }
  ranges.resize(count);
  return ranges;
}

Ranges complement(const Ranges& ranges) {
  Ranges gaps;
  std::int64_t low = kLeast;
  for (const NumberRange range : ranges) {
    if (range.low != kLeast) {
      gaps.push_back({low, range.low - 1});
    }
    if (range.high == kGreatest) {
      return gaps;
    }
    low = range.high + 1;
  }
  gaps.push_back({low, kGreatest});
  return gaps;
}

Ranges intersection(const Ranges& a, const Ranges& b) {
  Ranges both;
  for (auto x = a.begin(), y = b.begin(); x != a.end() && y != b.end(); ++(x->high < y->high ? x : y)) {
    if (const NumberRange shared{std::max(x->low, y->low), std::min(x->high, y->high)}; shared.low <= shared.high) {
      both.push_back(shared);
    }
  }
  return both;
}

}  // namespace freshet::index

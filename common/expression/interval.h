#pragma once

#include <optional>
#include <string_view>

#include "common/runtime/time.h"

namespace freshet::expression {

/// A PostgreSQL interval. Months are kept apart because their length varies; in UTC a day's does not.
struct Interval {
  std::chrono::months months{};
  std::chrono::microseconds time{};

  Interval operator-() const { return {-months, -time}; }
  /// A month counts as 30 days.
  double seconds() const;
  bool operator==(const Interval&) const = default;
};

/// Reads `1 hour`, `1.5 days`, `2d 12h`, `1 day 01:30:00` or `3 months ago`, up to 10,000 years. Throws
/// `ExpressionError`.
Interval parse_interval(std::string_view text);

/// As PostgreSQL adds in UTC: a month after 31 January is the last day of February, and infinity stays. Empty if `time`
/// is more than 20,000 years away.
std::optional<WallTime> add_interval(WallTime time, Interval interval);

}  // namespace freshet::expression

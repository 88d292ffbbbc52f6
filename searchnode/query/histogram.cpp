#include "searchnode/query/histogram.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>

#include "searchnode/query/aggregate.h"

namespace freshet::inline query {
namespace {

using Limits = std::numeric_limits<std::int64_t>;

/// Far enough out for any histogram that is not refused, and far enough in to add 1.
constexpr std::int64_t kOutermostRange = Limits::max() - 1;
/// The calendar of `std::chrono` ends in the year 32767, and repeats itself after so many days and months.
constexpr std::int64_t kEraDays = 146'097;
constexpr std::int64_t kEraMonths = 400 * 12;
constexpr std::int64_t kDayMicroseconds = 86'400'000'000;

std::int64_t floor_quotient(Int128 number, std::int64_t divisor) {
  const Int128 quotient = number / divisor - (number % divisor < 0 ? 1 : 0);
  return static_cast<std::int64_t>(std::clamp<Int128>(quotient, -kOutermostRange, kOutermostRange));
}

std::int64_t month_of(std::int64_t microseconds) {
  const std::int64_t day = floor_quotient(microseconds, kDayMicroseconds);
  const std::int64_t era = floor_quotient(day, kEraDays);
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(day - era * kEraDays))};
  return era * kEraMonths + std::int64_t{int{date.year()}} * 12 + unsigned{date.month()} - 1;
}

Int128 start_of_month(Int128 month) {
  const std::int64_t era = floor_quotient(month, kEraMonths);
  const auto rest = static_cast<int>(month - Int128{era} * kEraMonths);
  const std::chrono::sys_days day = std::chrono::year(rest / 12) / (rest % 12 + 1) / 1;
  return (Int128{era} * kEraDays + day.time_since_epoch().count()) * kDayMicroseconds;
}

}  // namespace

std::optional<std::int64_t> Histogram::range_of(const ScalarView& value) const {
  if (const auto* real = std::get_if<double>(&value); real != nullptr && std::isfinite(*real)) {
    constexpr double kFar = 0x1p62;
    return static_cast<std::int64_t>(std::clamp(std::floor(*real / std::get<double>(width)), -kFar, kFar));
  }
  const auto* number = std::get_if<std::int64_t>(&value);
  if (number == nullptr || (unit != Unit::number && (*number == Limits::min() || *number == Limits::max()))) {
    return std::nullopt;
  }
  return floor_quotient(Int128{unit == Unit::month ? month_of(*number) : *number} - origin,
                        std::get<std::int64_t>(width));
}

Scalar Histogram::start_of(std::int64_t range) const {
  if (const auto* real = std::get_if<double>(&width)) {
    return static_cast<double>(range) * *real;
  }
  Int128 start = Int128{range} * std::get<std::int64_t>(width) + origin;
  start = unit == Unit::month ? start_of_month(start) : start;
  return start < Limits::min() || start > Limits::max() ? Scalar() : Scalar(static_cast<std::int64_t>(start));
}

}  // namespace freshet::inline query

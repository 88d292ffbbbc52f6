#include "common/expression/interval.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "common/expression/token_stream.h"

namespace freshet::expression {
namespace {

constexpr double kSecondsPerDay = 86400;
constexpr double kSecondsPerMonth = 30 * kSecondsPerDay;
constexpr double kMaxIntervalMonths = 12 * 10'000;

struct IntervalUnit {
  std::array<std::string_view, 5> names;
  double months = 0;
  double seconds = 0;
};

constexpr std::array<IntervalUnit, 9> kIntervalUnits{{
    {{"microsecond", "microseconds", "us", "usec", "usecs"}, 0, 1e-6},
    {{"millisecond", "milliseconds", "ms", "msec", "msecs"}, 0, 1e-3},
    {{"second", "seconds", "s", "sec", "secs"}, 0, 1},
    {{"minute", "minutes", "m", "min", "mins"}, 0, 60},
    {{"hour", "hours", "h", "hr", "hrs"}, 0, 3600},
    {{"day", "days", "d"}, 0, kSecondsPerDay},
    {{"week", "weeks", "w"}, 0, 7 * kSecondsPerDay},
    {{"month", "months", "mon", "mons"}, 1, 0},
    {{"year", "years", "y", "yr", "yrs"}, 12, 0},
}};

const IntervalUnit& take_interval_unit(TokenStream& tokens) {
  for (const IntervalUnit& unit : kIntervalUnits) {
    if (std::ranges::any_of(unit.names, [&](std::string_view name) { return tokens.accept(name); })) {
      return unit;
    }
  }
  tokens.fail_expected("a unit");
}

/// The rest of `hours:minutes[:seconds]`, in seconds.
double take_clock_time(TokenStream& tokens, double hours) {
  const double minutes = tokens.take_number();
  const double seconds = tokens.accept(":") ? tokens.take_number() : 0;
  return std::copysign(std::abs(hours) * 3600 + minutes * 60 + seconds, hours);
}

Interval take_interval(TokenStream& tokens) {
  double months = 0;
  double seconds = 0;
  do {
    const double count = tokens.take_number();
    if (tokens.accept(":")) {
      seconds += take_clock_time(tokens, count);
      continue;
    }
    const IntervalUnit& unit = take_interval_unit(tokens);
    // As in PostgreSQL, a fraction of a year is rounded to months, and a fraction of a month becomes days.
    const double whole_months = unit.months > 1 ? std::round(count * unit.months) : std::trunc(count * unit.months);
    months += whole_months;
    seconds += unit.months == 1 ? (count - whole_months) * kSecondsPerMonth : count * unit.seconds;
  } while (tokens.peek().kind != Token::Kind::end && !tokens.peek().is("ago"));
  if (!(std::abs(months) + std::abs(seconds) / kSecondsPerMonth <= kMaxIntervalMonths)) {
    tokens.fail(tokens.peek(), "too long");
  }
  const Interval interval{std::chrono::months(std::lround(months)),
                          std::chrono::microseconds(std::llround(seconds * 1e6))};
  const bool ago = tokens.accept("ago");
  tokens.expect_end("a number");
  return ago ? -interval : interval;
}

}  // namespace

double Interval::seconds() const {
  return static_cast<double>(months.count()) * kSecondsPerMonth + std::chrono::duration<double>(time).count();
}

Interval parse_interval(std::string_view text) {
  try {
    TokenStream tokens("interval", text);
    return take_interval(tokens);
  } catch (const ExpressionError&) {
    throw ExpressionError(quote(text) +
                          " is not an interval of up to 10,000 years, such as '1 hour' or '2 days 12:30'");
  }
}

std::optional<WallTime> add_interval(WallTime time, Interval interval) {
  using namespace std::chrono;
  if (time == WallTime::min() || time == WallTime::max()) {
    return time;
  }
  if (abs(time.time_since_epoch()) > years(20'000)) {
    return std::nullopt;
  }
  const sys_days midnight = floor<days>(time);
  const year_month_day date = year_month_day(midnight) + interval.months;
  const sys_days shifted = date.ok() ? sys_days(date) : sys_days(date.year() / date.month() / last);
  return shifted + (time - midnight) + interval.time;
}

}  // namespace freshet::expression

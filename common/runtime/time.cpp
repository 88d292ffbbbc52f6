#include "common/runtime/time.h"

#include <cctz/time_zone.h>
#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace freshet {

void append_time(std::string& out, WallTime time) {
  if (time == WallTime::min() || time == WallTime::max()) {
    out += time == WallTime::min() ? "-infinity" : "infinity";
    return;
  }
  // The calendar repeats every 400 years, and <chrono>'s years end at 32,767.
  constexpr std::chrono::days kEra{146'097};
  const std::chrono::days days = std::chrono::floor<std::chrono::days>(time.time_since_epoch());
  const std::chrono::year_month_day date{std::chrono::sys_days(days % kEra)};
  const std::chrono::microseconds rest = time.time_since_epoch() % std::chrono::days(1);
  const std::chrono::hh_mm_ss clock(rest.count() < 0 ? rest + std::chrono::days(1) : rest);
  const std::int64_t micros = clock.subseconds().count();
  char buffer[40];
  const std::int64_t year = int{date.year()} + 400 * (days / kEra);
  // By hand, since padding through fmt takes eight times as long, and a page of hits holds many times.
  char* end = year >= 1000 ? std::to_chars(buffer, std::end(buffer), year).ptr : fmt::format_to(buffer, "{:04}", year);
  const auto write_part = [&](char separator, std::int64_t part) {
    end = std::ranges::copy(std::array{separator, char('0' + part / 10), char('0' + part % 10)}, end).out;
  };
  write_part('-', unsigned{date.month()});
  write_part('-', unsigned{date.day()});
  write_part('T', clock.hours().count());
  write_part(':', clock.minutes().count());
  write_part(':', clock.seconds().count());
  if (micros != 0) end = fmt::format_to(end, FMT_COMPILE(".{:06}"), micros) - (micros % 1000 == 0 ? 3 : 0);
  out.append(buffer, end) += 'Z';
}

std::string format_time(WallTime time) {
  std::string text;
  append_time(text, time);
  return text;
}

std::optional<WallTime> parse_time(std::string_view text) {
  if (text == "infinity") return WallTime::max();
  if (text == "-infinity") return WallTime::min();
  // A year of four or five digits: fewer would be ambiguous, and more could overflow the microseconds.
  const std::size_t year_digits = text.find('-');
  if (year_digits < 4 || year_digits > 5) return std::nullopt;
  std::string input(text);
  if (const std::size_t gap = year_digits + 6; gap < input.size() && (input[gap] == ' ' || input[gap] == 't')) {
    input[gap] = 'T';
  }
  for (const char* format :
       {"%Y-%m-%dT%H:%M:%E*S %E*z", "%Y-%m-%dT%H:%M:%E*S", "%Y-%m-%d", "%Y-%m-%dT%H:%M %E*z", "%Y-%m-%dT%H:%M"}) {
    if (WallTime time; cctz::parse(format, input, cctz::utc_time_zone(), &time)) return time;
  }
  return std::nullopt;
}

std::optional<std::chrono::milliseconds> parse_duration(std::string_view text) {
  using Unit = std::pair<std::string_view, double>;
  constexpr std::array<Unit, 5> kUnits{{{"ms", 1}, {"s", 1e3}, {"m", 60e3}, {"h", 3600e3}, {"d", 86400e3}}};
  constexpr double kCentury = 36525 * 86400e3;
  const auto skip_to = [&](const char* at) {
    text.remove_prefix(at - text.data());
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  };
  double total = 0;
  do {
    double count = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count, std::chars_format::fixed);
    if (error != std::errc{} || !(count >= 0)) return std::nullopt;
    skip_to(end);
    const auto* unit = std::ranges::find_if(kUnits, [&](const Unit& u) { return text.starts_with(u.first); });
    if (unit == kUnits.end()) return std::nullopt;
    skip_to(text.data() + unit->first.size());
    total += count * unit->second;
  } while (!text.empty());
  if (total > kCentury) return std::nullopt;
  return std::chrono::milliseconds(std::llround(total));
}

}  // namespace freshet

#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace freshet {

/// For intervals and deadlines.
using Clock = std::chrono::steady_clock;
using TimePoint = Clock::time_point;
using Duration = Clock::duration;

/// For instants that other hosts and users see. `min()` and `max()` are PostgreSQL's -infinity and infinity.
using WallTime = std::chrono::sys_time<std::chrono::microseconds>;

inline WallTime wall_now() {
  return std::chrono::time_point_cast<std::chrono::microseconds>(std::chrono::system_clock::now());
}

/// Appends RFC 3339 in UTC, with 0, 3 or 6 digits after the seconds, as few as are exact.
void append_time(std::string& out, WallTime time);
std::string format_time(WallTime time);

/// Reads a date, or a date and a time, as RFC 3339 or PostgreSQL write them. Without an offset it is UTC.
std::optional<WallTime> parse_time(std::string_view text);

/// Reads `250ms`, `1.5s`, `10m`, `2h`, `1d`, or several in a row, such as `1h 30m`.
std::optional<std::chrono::milliseconds> parse_duration(std::string_view text);

}  // namespace freshet

#pragma once

#include <bitset>
#include <string_view>

namespace freshet::jobs {

/// The five fields of a cron expression, as sets of their values.
struct CronFields {
  using Set = std::bitset<60>;

  /// Throws `UsageError`.
  static CronFields parse(std::string_view expression);

  /// Sunday is 0.
  bool has_day(int month, int day, int weekday) const {
    return months[month] && (either_day ? days[day] || weekdays[weekday] : days[day] && weekdays[weekday]);
  }

  Set minutes;
  Set hours;
  Set days;
  Set months;
  Set weekdays;
  bool either_day = false;  ///< both day fields are restricted
};

}  // namespace freshet::jobs

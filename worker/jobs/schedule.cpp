#include "worker/jobs/schedule.h"

#include <cctz/civil_time.h>
#include <cctz/time_zone.h>
#include <fmt/core.h>

#include <algorithm>

#include "common/runtime/error.h"
#include "worker/jobs/cron_fields.h"

namespace freshet::jobs {
namespace {

using namespace std::chrono_literals;

/// The 29th of February falls on a given weekday at least this often.
constexpr int kLongestGapYears = 41;

/// The first minute on the wall clock, from `minute` on, that the fields name.
cctz::civil_minute next_match(const CronFields& fields, cctz::civil_minute minute) {
  const auto last_year = minute.year() + kLongestGapYears;
  while (minute.year() <= last_year) {
    const cctz::civil_day day(minute);
    const int weekday = (static_cast<int>(cctz::get_weekday(day)) + 1) % 7;
    if (!fields.has_day(day.month(), day.day(), weekday)) {
      minute = day + 1;
    } else if (!fields.hours[minute.hour()]) {
      minute = cctz::civil_hour(minute) + 1;
    } else if (!fields.minutes[minute.minute()]) {
      ++minute;
    } else {
      return minute;
    }
  }
  throw UsageError("there is no such date");
}

WallTime next_cron_tick(const CronFields& fields, const cctz::time_zone& zone, WallTime after) {
  // Around a change of the clocks, wall time and real time are in different orders, so look that far to both sides.
  constexpr int kLargestShiftMinutes = 180;
  const bool hourly = fields.hours.count() == 24;
  WallTime best = WallTime::max();
  const auto consider = [&](WallTime tick) { best = tick > after ? std::min(best, tick) : best; };
  for (auto minute = next_match(fields, cctz::civil_minute(cctz::convert(after, zone)) - kLargestShiftMinutes);
       best == WallTime::max() || minute - kLargestShiftMinutes <= cctz::convert(best, zone);
       minute = next_match(fields, minute + 1)) {
    const cctz::time_zone::civil_lookup found = zone.lookup(minute);
    if (found.kind != cctz::time_zone::civil_lookup::SKIPPED) {
      consider(found.pre);
      consider(hourly ? found.post : found.pre);
    } else if (!hourly) {
      consider(found.trans);
    }
  }
  return best;
}

std::string interval_text(std::chrono::milliseconds interval) {
  using Unit = std::pair<std::chrono::milliseconds, const char*>;
  for (const auto& [length, name] : {Unit{24h, "d"}, Unit{1h, "h"}, Unit{1min, "m"}, Unit{1s, "s"}}) {
    if (interval % length == 0ms) {
      return fmt::format("every {}{}", interval / length, name);
    }
  }
  return fmt::format("every {}ms", interval.count());
}

}  // namespace

Schedule Schedule::every(std::chrono::milliseconds interval) {
  return {interval_text(interval),
          [interval](WallTime after) { return after - after.time_since_epoch() % interval + interval; }};
}

Schedule Schedule::cron(const std::string& expression, const std::string& zone) {
  const CronFields fields = CronFields::parse(expression);
  next_match(fields, cctz::civil_minute(2000, 1, 1));
  cctz::time_zone loaded;
  // `localtime` could differ between workers.
  if (zone == "localtime" || !cctz::load_time_zone(zone, &loaded)) {
    throw UsageError(fmt::format(R"(there is no time zone "{}"; name one like "Europe/Berlin")", zone));
  }
  return {expression + " " + zone, [fields, loaded](WallTime after) { return next_cron_tick(fields, loaded, after); }};
}

WallTime Schedule::latest_until(WallTime time) const {
  std::chrono::milliseconds window = 100ms;
  while (next_after(time - window) > time) {
    window *= 2;
  }
  WallTime tick = time - window;
  for (WallTime next = next_after(tick); next <= time; next = next_after(tick)) {
    tick = next;
  }
  return tick;
}

}  // namespace freshet::jobs

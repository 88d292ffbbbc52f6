#include "worker/jobs/schedule.h"

#include "common/runtime/error.h"
#include "tests/support/catch.h"

using namespace freshet;
using jobs::Schedule;

namespace {

using Times = std::vector<std::string>;

/// Also checks that looking back finds each of them.
Times ticks(const Schedule& schedule, std::string_view after, int count) {
  Times found;
  for (WallTime time = parse_time(after).value(); count > 0; --count) {
    time = schedule.next_after(time);
    CHECK(schedule.latest_until(time) == time);
    CHECK(schedule.latest_until(schedule.next_after(time) - std::chrono::microseconds(1)) == time);
    found.push_back(format_time(time).substr(0, 16));
  }
  return found;
}

}  // namespace

TEST_CASE("an interval counts from 1970") {
  CHECK(ticks(Schedule::every(std::chrono::minutes(20)), "2026-03-01T10:20:00Z", 2) ==
        Times{"2026-03-01T10:40", "2026-03-01T11:00"});
}

TEST_CASE("a time of day follows the zone's clocks") {
  CHECK(ticks(Schedule::cron("30 16 * * mon-fri", "Europe/Berlin"), "2026-03-27T00:00:00Z", 2) ==
        Times{"2026-03-27T15:30", "2026-03-30T14:30"});
}

TEST_CASE("a time that is skipped runs when the gap ends, and one that is repeated runs once") {
  const Schedule nightly = Schedule::cron("30 2 * * *", "Europe/Berlin");
  CHECK(ticks(nightly, "2026-03-28T00:00:00Z", 3) == Times{"2026-03-28T01:30", "2026-03-29T01:00", "2026-03-30T00:30"});
  CHECK(ticks(nightly, "2026-10-24T12:00:00Z", 2) == Times{"2026-10-25T00:30", "2026-10-26T01:30"});
}

TEST_CASE("an hourly job keeps its interval when clocks change") {
  const Schedule hourly = Schedule::cron("30 * * * *", "Europe/Berlin");
  CHECK(ticks(hourly, "2026-03-29T00:00:00Z", 3) == Times{"2026-03-29T00:30", "2026-03-29T01:30", "2026-03-29T02:30"});
  CHECK(ticks(hourly, "2026-10-25T00:00:00Z", 3) == Times{"2026-10-25T00:30", "2026-10-25T01:30", "2026-10-25T02:30"});
}

TEST_CASE("either day field may match, Sunday is 0 and 7, and a leap day waits for its year") {
  CHECK(ticks(Schedule::cron("0 0 13 * 7", "UTC"), "2026-01-10T00:00:00Z", 3) ==
        Times{"2026-01-11T00:00", "2026-01-13T00:00", "2026-01-18T00:00"});
  CHECK(ticks(Schedule::cron("0 0 29 feb *", "UTC"), "2026-01-01T00:00:00Z", 1) == Times{"2028-02-29T00:00"});
}

TEST_CASE("a step may span its whole field, and names may be written out") {
  const auto same = [](const char* written, const char* plain) {
    CAPTURE(written);
    CHECK(ticks(Schedule::cron(written, "UTC"), "2026-01-10T00:00:00Z", 9) ==
          ticks(Schedule::cron(plain, "UTC"), "2026-01-10T00:00:00Z", 9));
  };
  same("*/60 * * * *", "0 * * * *");
  same("0 */24 * * *", "0 0 * * *");
  same("5-59/90 * * * *", "5 * * * *");
  same("0 9 * * Monday-FRIDAY", "0 9 * * 1-5");
  same("0 9 * * tues,thursday,saturday-sunday", "0 9 * * 2,4,6,0");
  same("0 0 1 march,Sept *", "0 0 1 3,9 *");
}

TEST_CASE("a wrong schedule is refused") {
  for (const char* wrong :
       {"* * * *", "60 * * * *", "*/0 * * * *", "0 0 30 feb *", "0 0 * * funday", "0 0 * * monkey", "0 0 * * mo"}) {
    CAPTURE(wrong);
    CHECK_THROWS_AS(Schedule::cron(wrong, "UTC"), UsageError);
  }
  CHECK_THROWS_AS(Schedule::cron("@daily", "Europe/Berlim"), UsageError);
}

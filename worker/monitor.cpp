#include "worker/monitor.h"

#include <fmt/core.h>

#include "common/runtime/metrics.h"
#include "common/runtime/stop.h"
#include "searchdb/membership.h"
#include "worker/events/event_schema.h"
#include "worker/events/status.sql.h"
#include "worker/jobs/job_schema.h"
#include "worker/jobs/status.sql.h"
#include "worker/runtime/report.h"

namespace freshet::worker {
namespace {

int column_named(const pg::Result& rows, std::string_view name) {
  int column = 0;
  while (column < rows.columns() && rows.column_name(column) != name) {
    ++column;
  }
  return column;
}

void export_gauges(Metrics& metrics, const pg::Result& consumers, const pg::Result& jobs) {
  for (const pg::Row row : consumers) {
    const auto set = [&](std::string_view column, const std::string& name, const std::string& help) {
      const int index = column_named(consumers, column);
      metrics.gauge(name, help, {{"consumer", row.text(0)}}).Set(row.is_null(index) ? 0 : row.real(index));
    };
    set("queued", "freshet_events_queued", "Events that have not been acknowledged.");
    set("oldest_age_s", "freshet_events_oldest_age_seconds", "The age of the oldest of them.");
    set("dead", "freshet_events_dead", "Dead letters.");
  }
  for (const pg::Row row : jobs) {
    const WallTime last = parse_time(row.view(column_named(jobs, "last_success_at"))).value_or(WallTime());
    metrics.gauge("freshet_job_last_success_timestamp_seconds", "When a run last succeeded.", {{"job", row.text(0)}})
        .Set(std::chrono::duration<double>(last.time_since_epoch()).count());
  }
}

}  // namespace

Monitor::Monitor(const Context& context, std::string searchdb_url, std::string address)
    : context_(context),
      searchdb_url_(std::move(searchdb_url)),
      address_(std::move(address)),
      observer_([this] { keep_connected(context_, "worker status", [this](pg::Connection& c) { observe(c); }); }),
      vacuumer_([this] {
        const Context impatient{context_.primary_url, {},           context_.metrics, context_.stop,
                                context_.stop,        context_.stop};
        keep_connected(impatient, "queue vacuum", [this](pg::Connection& c) { vacuum(c); });
      }),
      announcer_([this] { announce(); }) {}

void Monitor::observe(pg::Connection& primary) {
  events::require_schema(primary);
  jobs::require_schema(primary);
  Duration took{};
  // Counting a deep queue is dear, and must not take the time that would drain it.
  do {
    const TimePoint start = Clock::now();
    const pg::Result consumers = query_report(primary, {.sql = embedded::worker_events_status_sql, .prepare = true});
    const pg::Result jobs = query_report(primary, {.sql = embedded::worker_jobs_status_sql, .prepare = true});
    took = Clock::now() - start;
    export_gauges(context_.metrics, consumers, jobs);
    const std::lock_guard lock(mutex_);
    status_ = fmt::format(R"({{"consumers":{},"jobs":{}}})", as_json(consumers), as_json(jobs));
  } while (
      sleep_for(context_.stop, std::clamp<Duration>(took * 30, std::chrono::seconds(1), std::chrono::seconds(30))));
}

void Monitor::vacuum(pg::Connection& primary) const {
  // Every poll walks over the index entries of finished events, and autovacuum comes by only once a minute.
  events::require_schema(primary);
  primary.set_timeout({});
  Duration took{};
  while (sleep_for(context_.stop, std::max<Duration>(took * 10, std::chrono::seconds(2)))) {
    const TimePoint start = Clock::now();
    if (primary
            .exec("select pg_stat_get_dead_tuples(q) > 10000 + pg_stat_get_live_tuples(q) "
                  "from to_regclass('freshet.queue') q")[0]
            .boolean(0)) {
      primary.exec("vacuum (skip_locked) freshet.queue");
    }
    took = Clock::now() - start;
  }
}

void Monitor::announce() {
  searchdb::Member member{.role = searchdb::Role::worker,
                          .id = address_.empty() ? searchdb::process_member_id() : address_,
                          .address = address_};
  FailureLog failures("announcing this worker in the search DB");
  while (!context_.stop.stop_requested()) {
    try {
      pg::Connection connection(searchdb_url_, {.application = "freshet worker membership",
                                                .stop = context_.interrupt,
                                                .timeout = searchdb::kMemberTimeout});
      do {
        {
          const std::lock_guard lock(mutex_);
          member.status = status_;
        }
        searchdb::announce(connection, member);
      } while (sleep_for(context_.stop, searchdb::kAnnounceInterval));
      searchdb::withdraw(connection, member.role, member.id);
    } catch (const std::exception& error) {
      failures.report(error);
      sleep_for(context_.stop, searchdb::kAnnounceInterval);
    }
  }
}

}  // namespace freshet::worker

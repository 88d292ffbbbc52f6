#include "worker/housekeeper.h"

#include <fmt/core.h>

#include <utility>

#include "common/json/json_writer.h"
#include "common/pg/sql_text.h"
#include "common/runtime/log.h"
#include "common/runtime/metrics.h"
#include "common/runtime/stop.h"
#include "searchdb/membership.h"
#include "worker/alerts/alert_schema.h"
#include "worker/events/dead_letters.sql.h"
#include "worker/events/event_schema.h"
#include "worker/events/status.sql.h"
#include "worker/jobs/job_schema.h"
#include "worker/jobs/status.sql.h"
#include "worker/runtime/report.h"

namespace freshet::worker {
namespace {

constexpr int kDeadLettersShown = 20;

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
    metrics
        .gauge("freshet_job_last_success_timestamp_seconds", "When a run last succeeded.",
               {{"job", row.text(0)}, {"name", row.text(0)}})
        .Set(std::chrono::duration<double>(last.time_since_epoch()).count());
  }
}

void export_alert_gauges(Metrics& metrics, const pg::Result& alerts) {
  for (const pg::Row row : alerts) {
    const auto set = [&](std::string_view column, const std::string& name, const std::string& help) {
      metrics.gauge(name, help, {{"name", row.text(0)}}).Set(row.real(column_named(alerts, column)));
    };
    set("lag_s", "freshet_alert_lag_seconds", "What committed before this has raised its events.");
    set("searches", "freshet_alert_searches", "Saved searches.");
    set("set_aside", "freshet_alert_set_aside_searches", "Saved searches that do not parse.");
  }
}

/// Each with this worker's latest error, while the consumer has events that failed, and with why it has paused.
pg::Result consumer_states(pg::Connection& primary, const ProcessState& shared) {
  std::vector<pg::Param> params;
  for (const Problems* problems : {&shared.handler_errors, &shared.consumer_problems}) {
    pg::ArrayText names;
    pg::ArrayText texts;
    for (const auto& [name, text] : problems->current()) {
      names.add(name);
      texts.add(storable(primary, text));
    }
    params.insert(params.end(), {names.str(), texts.str()});
  }
  const std::string sql = fmt::format(
      "select s.*, case when s.retrying + s.dead > 0 then ($2::text[])[array_position($1::text[], s.name)] end "
      "as last_error, case when s.queued > 0 then ($4::text[])[array_position($3::text[], s.name)] end as problem "
      "from ({}) s",
      embedded::worker_events_status_sql);
  return query_report(primary, {.sql = sql, .params = std::move(params), .prepare = true});
}

/// Every poll walks over the index entries of finished events, and autovacuum comes by only once a minute.
void vacuum_queue(pg::Connection& primary) {
  if (primary
          .exec("select pg_stat_get_dead_tuples(q) > 10000 + pg_stat_get_live_tuples(q) "
                "from to_regclass('freshet.queue') q")[0]
          .boolean(0)) {
    primary.exec("vacuum (skip_locked) freshet.queue");
  }
}

}  // namespace

Housekeeper::Housekeeper(const Context& context, std::string searchdb_url, std::string address)
    : context_(context),
      searchdb_url_(std::move(searchdb_url)),
      address_(std::move(address)),
      observer_([this] { keep_connected(context_, "worker status", [this](pg::Connection& c) { observe(c); }); }),
      maintainer_([this] {
        Context impatient = context_;
        impatient.abort = context_.stop;
        keep_connected(impatient, "maintenance", [this](pg::Connection& c) { maintain(c); });
      }),
      announcer_([this] { announce(); }) {}

void Housekeeper::observe(pg::Connection& primary) {
  events::require_schema(primary);
  jobs::require_schema(primary);
  Duration took{};
  // Counting a deep queue is dear, and must not take the time that would drain it.
  do {
    const TimePoint start = Clock::now();
    const pg::Result consumers = consumer_states(primary, context_.shared);
    const pg::Result jobs = query_report(primary, {.sql = embedded::worker_jobs_status_sql, .prepare = true});
    const pg::Result dead_letters = query_report(
        primary, {.sql = embedded::worker_events_dead_letters_sql, .params = {"", kDeadLettersShown}, .prepare = true});
    const pg::Result alerts = alerts::read_status(primary);
    took = Clock::now() - start;
    export_alert_gauges(context_.metrics, alerts);
    export_gauges(context_.metrics, consumers, jobs);
    const std::lock_guard lock(mutex_);
    observed_ = {as_json(consumers), as_json(jobs), as_json(dead_letters), as_json(alerts)};
  } while (
      sleep_for(context_.stop, std::clamp<Duration>(took * 30, std::chrono::seconds(1), std::chrono::seconds(30))));
}

void Housekeeper::maintain(pg::Connection& primary) {
  events::require_schema(primary);
  primary.set_timeout({});
  Duration took{};
  std::string last_problem;
  do {
    const TimePoint start = Clock::now();
    const std::string problem = printable(repair_.run(primary));
    context_.shared.problems.set("triggers", problem);
    if (std::exchange(last_problem, problem) != problem && !problem.empty()) {
      log::warn("{}", problem);
    }
    vacuum_queue(primary);
    took = Clock::now() - start;
  } while (sleep_for(context_.stop, std::max<Duration>(took * 10, std::chrono::seconds(1))));
}

std::string Housekeeper::status() {
  const std::string problem = context_.shared.problems.summary();
  std::string text;
  JsonWriter json(text);
  json.begin_object().key("problem");
  problem.empty() ? json.null() : json.string(problem);
  const std::lock_guard lock(mutex_);
  json.key("consumers").raw(observed_.consumers).key("jobs").raw(observed_.jobs);
  json.key("alerts").raw(observed_.alerts);
  json.key("dead_letters").raw(observed_.dead_letters).end_object();
  return text;
}

void Housekeeper::announce() {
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
        member.status = status();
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

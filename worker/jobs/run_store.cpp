#include "worker/jobs/run_store.h"

#include <fmt/core.h>

#include "worker/jobs/evict.sql.h"
#include "worker/jobs/finish.sql.h"
#include "worker/jobs/observe.sql.h"
#include "worker/jobs/open_run.sql.h"
#include "worker/runtime/report.h"
#include "worker/runtime/statement.h"

namespace freshet::jobs {
namespace {

constexpr int kLockClass = 1718773107;  // arbitrary, so that the application is unlikely to use it

std::optional<WallTime> time_in(const pg::Row& row, int column) {
  return row.is_null(column) ? std::nullopt : parse_time(row.view(column));
}

std::string as_interval(std::chrono::milliseconds duration) {
  return fmt::format("{} ms", duration.count());
}

}  // namespace

JobState RunStore::observe() {
  const pg::Result rows = worker::query_report(
      primary_, {.sql = embedded::worker_jobs_observe_sql, .params = {job_.name}, .prepare = true});
  if (rows.empty() || rows[0].view(1) != job_.schedule_text()) {
    throw std::runtime_error(fmt::format(R"(the primary has no job {} with the schedule "{}"; run "freshetctl init")",
                                         job_.name, job_.schedule_text()));
  }
  const pg::Row row = rows[0];
  id_ = row.integer(0);
  JobState state{.now = time_in(row, 2).value(), .next_at = time_in(row, 3)};
  if (const std::optional<WallTime> scheduled_at = time_in(row, 4)) {
    state.run = {.scheduled_at = *scheduled_at,
                 .running = row.boolean(5),
                 .due_at = time_in(row, 6).value(),
                 .overdue = !row.is_null(7) && row.boolean(7),
                 .attempt = static_cast<int>(row.integer(8)),
                 .failures = static_cast<int>(row.integer(9)),
                 .cursor = row.is_null(10) ? std::nullopt : std::optional(row.text(10))};
  }
  return state;
}

bool RunStore::try_lock() {
  worker::set_if_known(primary_, "idle_session_timeout", job_.lease);
  const bool locked = primary_.exec("select pg_try_advisory_lock($1, $2)", {kLockClass, id_})[0].boolean(0);
  if (!locked) {
    worker::set_if_known(primary_, "idle_session_timeout", {});
  }
  return locked;
}

void RunStore::unlock() {
  primary_.exec("select pg_advisory_unlock($1, $2)", {kLockClass, id_});
  worker::set_if_known(primary_, "idle_session_timeout", {});
}

void RunStore::evict() {
  primary_.exec(embedded::worker_jobs_evict_sql, {kLockClass, id_, job_.name});
}

std::optional<Run> RunStore::open(WallTime scheduled_at, std::optional<WallTime> next_at) {
  const pg::Result inserted =
      primary_.exec(embedded::worker_jobs_open_run_sql,
                    {job_.name, format_time(scheduled_at), next_at ? pg::Param(format_time(*next_at)) : std::nullopt});
  return inserted.affected() == 0 ? std::nullopt : std::optional(Run{.scheduled_at = scheduled_at});
}

void RunStore::begin_attempt(Run& run) {
  update(run, "state = 'running', attempt = $3, failures = $4, due_at = now() + $5, overdue_at = now() + $6",
         {++run.attempt, run.failures, as_interval(takeover_delay()), as_interval(job_.timeout + job_.lease)});
}

void RunStore::renew(const Run& run) {
  update(run, "due_at = now() + $3", {as_interval(takeover_delay())});
}

void RunStore::save_cursor(Run& run, std::string cursor) {
  update(run, "cursor = $3, failures = 0", {cursor});
  run.cursor = std::move(cursor);
}

void RunStore::retry(const Run& run, std::chrono::milliseconds delay, std::string_view error) {
  update(run, "state = 'retrying', failures = $3, due_at = now() + $4, overdue_at = null, error = left($5, 4000)",
         {run.failures, as_interval(delay), worker::storable(primary_, error)});
}

void RunStore::succeed(const Run& run, std::string_view result) {
  primary_.exec(embedded::worker_jobs_finish_sql, {job_.name, format_time(run.scheduled_at), "succeeded",
                                                   worker::storable(primary_, result), job_.history});
}

void RunStore::fail(const Run& run, std::string_view error) {
  primary_.exec(embedded::worker_jobs_finish_sql,
                {job_.name, format_time(run.scheduled_at), "failed", worker::storable(primary_, error), job_.history});
}

void RunStore::update(const Run& run, std::string_view assignments, std::vector<pg::Param> further) {
  further.insert(further.begin(), {job_.name, format_time(run.scheduled_at)});
  primary_.exec(fmt::format("update freshet.job_runs set {} where job = $1 and scheduled_at = $2", assignments),
                std::move(further));
}

std::chrono::milliseconds RunStore::takeover_delay() const {
  // SQL ends with its session. A command goes on until its worker notices that the session is gone.
  return job_.kind == JobKind::command ? job_.lease : std::chrono::milliseconds();
}

}  // namespace freshet::jobs

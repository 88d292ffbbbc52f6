#include "worker/jobs/job_config.h"

#include <algorithm>

#include "worker/runtime/statement.h"

namespace freshet::jobs {
namespace {

using namespace std::chrono_literals;

std::optional<Schedule> read_schedule(const ConfigValue& job) {
  if (job["timezone"] && !job["cron"]) {
    job["timezone"].fail("has a meaning only with cron");
  }
  if (job["every"] && job["cron"]) {
    job["cron"].fail("a job has either every or cron");
  }
  if (job["every"]) {
    const std::chrono::milliseconds interval = job["every"].duration();
    if (interval < 100ms || interval > std::chrono::days(3660)) {
      job["every"].fail("must be from 100ms to 3660d");
    }
    return Schedule::every(interval);
  }
  if (!job["cron"]) {
    return std::nullopt;
  }
  const std::string expression = job["cron"].string();
  const std::string zone = job["timezone"].string("UTC");
  worker::blame(job["cron"], [&] { return Schedule::cron(expression, "UTC"); });
  return worker::blame(job["timezone"], [&] { return Schedule::cron(expression, zone); });
}

JobKind read_job_kind(const ConfigValue& job) {
  const auto has = [&](std::string_view key) { return static_cast<bool>(job[key]); };
  if (std::ranges::count(std::vector{has("sql"), has("command"), has("import")}, true) != 1) {
    job.fail("must have exactly one of sql, command and import");
  }
  if (!has("sql")) {
    for (const std::string_view key : {"chunked", "transaction"}) {
      if (has(key)) {
        job[key].fail("has a meaning only with sql");
      }
    }
    return has("command") ? JobKind::command : JobKind::import;
  }
  const bool chunked = job["chunked"].boolean(false);
  if (job["transaction"].boolean(true)) {
    return chunked ? JobKind::chunks : JobKind::sql;
  }
  if (chunked) {
    job["transaction"].fail("cannot be false for chunks, each of which commits with its cursor");
  }
  return JobKind::bare_sql;
}

JobConfig read_job(const ConfigValue& value) {
  value.allow_only({"every", "cron", "timezone", "sql", "command", "import", "chunked", "transaction", "timeout",
                    "max_attempts", "backoff", "max_backoff", "lease", "history"});
  JobConfig job{.source = value,
                .name = value.key(),
                .schedule = read_schedule(value),
                .kind = read_job_kind(value),
                .sql = worker::without_semicolon(value["sql"].string("")),
                .timeout = worker::read_time_limit(value["timeout"], 1h),
                .lease = worker::read_lease(value["lease"], 10s),
                .retry = worker::read_retry_policy(value, 3),
                .history = value["history"].integer(1, 1'000'000, 1000)};
  if (value["sql"] && job.sql.empty()) {
    value["sql"].fail("is empty");
  }
  return job;
}

}  // namespace

std::vector<JobConfig> read_jobs(const Config& config) {
  std::vector<JobConfig> jobs;
  std::ranges::transform(config["jobs"].members(), std::back_inserter(jobs), read_job);
  return jobs;
}

}  // namespace freshet::jobs

#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "common/config/config.h"
#include "worker/jobs/schedule.h"
#include "worker/runtime/retry_policy.h"

namespace freshet::jobs {

enum class JobKind { sql, chunks, bare_sql, command, import };

/// `[jobs.NAME]`
struct JobConfig {
  /// A command or an import is read from here by the process that runs it, which alone needs its secrets.
  ConfigValue source;
  std::string name;
  std::optional<Schedule> schedule;  ///< without one, it runs only by hand
  JobKind kind = JobKind::sql;
  std::string sql;
  std::chrono::milliseconds timeout{};
  std::chrono::milliseconds lease{};
  worker::RetryPolicy retry;
  std::int64_t history = 0;

  std::string schedule_text() const { return schedule ? schedule->text() : "by hand"; }
};

std::vector<JobConfig> read_jobs(const Config& config);

}  // namespace freshet::jobs

#pragma once

#include <functional>
#include <string_view>

#include "worker/jobs/run_store.h"
#include "worker/runtime/context.h"
#include "worker/runtime/heartbeat.h"

namespace freshet::jobs {

/// What one attempt works with.
struct Attempt {
  pg::Connection& primary;  ///< holds the job's lock
  RunStore& runs;
  Run& run;
  const worker::Heartbeat& heartbeat;
};

/// A job's work. It records its own success, within its transaction if it has one, and returns the result for people.
/// Otherwise it throws.
using Task = std::function<std::string(const Attempt&)>;

/// Throws `UsageError` for wrong settings.
Task make_task(const JobConfig& job, const worker::Context& context);

}  // namespace freshet::jobs

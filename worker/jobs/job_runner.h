#pragma once

#include <optional>
#include <string>

#include "worker/jobs/task.h"

namespace freshet::jobs {

/// Runs one job, in competition with every other worker. Not thread-safe.
class JobRunner {
 public:
  struct Outcome {
    bool succeeded = false;
    std::string text;  ///< the result or the error
  };

  /// Throws `UsageError` for wrong settings.
  JobRunner(JobConfig job, const worker::Context& context);

  /// Until the context stops it.
  void follow_schedule();
  /// Waits for its turn, and makes one attempt: at the unfinished run if there is one, else at a new run.
  Outcome run_now();

 private:
  void prepare(pg::Connection& primary) const;
  /// Returns how long nothing will be due, once that is too long to keep a connection for.
  Duration serve(pg::Connection& primary);
  /// With the lock held.
  void do_what_is_due(pg::Connection& primary, RunStore& runs);
  Outcome attempt(pg::Connection& primary, RunStore& runs, Run& run, int max_failures);
  std::string work(pg::Connection& primary, RunStore& runs, Run& run, TimePoint deadline);
  void count(const char* outcome, Duration took) const;

  const JobConfig job_;
  const worker::Context context_;
  const Task task_;
};

}  // namespace freshet::jobs

#pragma once

#include <optional>
#include <string>

#include "common/pg/connection.h"
#include "worker/jobs/job_config.h"

namespace freshet::jobs {

/// A run that has not finished.
struct Run {
  WallTime scheduled_at;
  bool running = false;  ///< an attempt has begun, and has not reported its end
  WallTime due_at = {};
  bool overdue = false;  ///< that attempt is past its timeout and its lease
  int attempt = 0;
  int failures = 0;
  std::optional<std::string> cursor = {};
};

struct JobState {
  WallTime now;  ///< by the primary's clock
  std::optional<WallTime> next_at;
  std::optional<Run> run;

  /// When there is next something to do.
  WallTime due_at() const { return run ? run->due_at : next_at.value_or(WallTime::max()); }
};

/// A job's lock and rows in the primary. The connection and the config must outlive it. Only the holder of the lock may
/// write; as the same connection does the work, one that has lost the lock can neither work nor write.
class RunStore {
 public:
  RunStore(pg::Connection& primary, const JobConfig& job) : primary_(primary), job_(job) {}

  /// Throws unless `freshetctl init` has registered the job with this schedule.
  JobState observe();

  /// From now on, the server ends this session if it stays silent for a lease.
  bool try_lock();
  void unlock();
  /// Ends the session of a holder that is overdue.
  void evict();

  /// Nothing if there has been a run for that time.
  std::optional<Run> open(WallTime scheduled_at, std::optional<WallTime> next_at);
  void begin_attempt(Run& run);
  void renew(const Run& run);
  void save_cursor(Run& run, std::string cursor);
  void retry(const Run& run, std::chrono::milliseconds delay, std::string_view error);
  void succeed(const Run& run, std::string_view result);
  void fail(const Run& run, std::string_view error);

 private:
  /// `$1` and `$2` name the run.
  void update(const Run& run, std::string_view assignments, std::vector<pg::Param> further);
  std::chrono::milliseconds takeover_delay() const;

  pg::Connection& primary_;
  const JobConfig& job_;
  std::int64_t id_ = 0;
};

}  // namespace freshet::jobs

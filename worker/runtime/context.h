#pragma once

#include <filesystem>
#include <functional>
#include <stop_token>
#include <string>

#include "common/pg/connection.h"
#include "worker/runtime/deadlock_guard.h"
#include "worker/runtime/problems.h"

namespace freshet {
class Metrics;
}

namespace freshet::worker {

/// What the consumers and jobs of one process share.
struct ProcessState {
  explicit ProcessState(std::string primary_url) : deadlocks(std::move(primary_url)) {}

  DeadlockGuard deadlocks;
  Problems problems;           ///< what keeps the process from working
  Problems handler_errors;     ///< by consumer: the error of its latest attempt that failed
  Problems consumer_problems;  ///< by consumer: why it has paused
};

/// What each consumer and job gets from its process. The tokens fire in this order.
struct Context {
  std::string primary_url;
  std::filesystem::path folder;  ///< the config file's
  Metrics& metrics;
  ProcessState& shared;
  std::stop_token stop;       ///< take no new work
  std::stop_token interrupt;  ///< give up the work in hand, and hand it back
  std::stop_token abort;      ///< wait no longer for the database
};

/// A direct connection whose statements end soon after its client has gone.
pg::Connection connect(const std::string& url, const std::string& purpose, const std::stop_token& abort);

/// Calls `serve` with a connection to the primary, and with a new one whenever it returns or throws, until a stop.
/// While it keeps failing, that is among the process's problems.
void keep_connected(const Context& context, const std::string& purpose,
                    const std::function<void(pg::Connection&)>& serve);

/// Logs a failure that repeats only once a minute. Not thread-safe.
class FailureLog {
 public:
  explicit FailureLog(std::string subject) : subject_(std::move(subject)) {}

  void report(const std::exception& error);

 private:
  std::string subject_;
  std::string last_;
  TimePoint quiet_until_;
};

}  // namespace freshet::worker

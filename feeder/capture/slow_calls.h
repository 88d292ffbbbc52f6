#pragma once

#include <mutex>
#include <string>
#include <thread>

#include "common/pg/connection.h"
#include "feeder/capture/status_reporter.h"

namespace freshet::capture {

/// Reports a call that a database does not answer, while it lasts, and asks that database what the call waits for.
/// The reporter must outlive it, and it the connections. Its methods belong to the reporter's thread.
class SlowCalls {
 public:
  SlowCalls(StatusReporter& reporter, Duration timeout, std::stop_token stop)
      : reporter_(reporter), timeout_(timeout), stop_(std::move(stop)) {}

  /// For a connection to `url`, which is `name` to an operator.
  pg::ConnectOptions options_for(std::string name, std::string url);
  /// What a call that has just been given up was waiting for; else empty.
  std::string cause_of_timeout();

 private:
  void on_silence(const std::string& name, const std::string& url, const pg::Connection& connection, Duration silent);
  void diagnose(const std::string& url, int backend, const std::stop_token& stop);
  std::string cause();

  StatusReporter& reporter_;
  const Duration timeout_;
  const std::stop_token stop_;
  Duration silent_{};  ///< when the last slow call was last seen
  TimePoint seen_at_;
  std::mutex mutex_;
  std::string cause_;  ///< under `mutex_`
  std::jthread diagnosis_;
};

}  // namespace freshet::capture

#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "common/pg/connection.h"

namespace freshet::worker {

/// Makes our side give way in a deadlock. PostgreSQL aborts whichever side has waited for `deadlock_timeout` first, and
/// that is often the application's. This looks twenty times a second, from a connection that it keeps only while some
/// work lasts that long, and cancels ours. Thread-safe.
class DeadlockGuard {
  struct Backend;

 public:
  /// While it lives, the connection's statements give way. The guard must outlive it.
  class Scope {
   public:
    Scope(DeadlockGuard& guard, const pg::Connection& connection);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

    /// Whether `error` ended a deadlock, by this guard's doing or by PostgreSQL's.
    bool gave_way(const std::exception& error) const;

   private:
    DeadlockGuard& guard_;
    std::shared_ptr<Backend> backend_;
  };

  explicit DeadlockGuard(std::string primary_url);

 private:
  struct Backend {
    int pid = 0;
    TimePoint since = Clock::now();
    std::atomic<bool> cancelled = false;
  };

  void patrol(const std::stop_token& stop);
  std::list<std::shared_ptr<Backend>> long_at_work();

  const std::string primary_url_;
  std::mutex mutex_;                              ///< guards the next
  std::list<std::shared_ptr<Backend>> backends_;  ///< the youngest first, as it has the least to lose
  std::jthread thread_;
};

}  // namespace freshet::worker

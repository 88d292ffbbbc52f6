#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <vector>

#include "worker/events/queue.h"
#include "worker/runtime/context.h"
#include "worker/runtime/heartbeat.h"

namespace freshet::events {

/// Runs a consumer's `readback` on a few connections, each opened when all others are busy. Thread-safe. The config and
/// the context must outlive it.
class Readback {
 public:
  static constexpr int kMaxConnections = 8;

  /// The sole use of one connection, so that a query that hangs holds up no other.
  class Turn {
   public:
    /// Waits for as long as `heartbeat` lets it.
    Turn(Readback& pool, const worker::Heartbeat& heartbeat);
    ~Turn();
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;

    /// The event's row as JSON, or `null`. Throws if the query fails.
    std::string row_of(const Event& event);

   private:
    Readback& pool_;
    std::optional<pg::Connection> connection_;
  };

  Readback(const ConsumerConfig& config, const worker::Context& context);

 private:
  pg::Connection connect();

  const ConsumerConfig& config_;
  const worker::Context& context_;
  const std::string sql_;
  std::atomic<int> parameters_ = 0;

  std::mutex mutex_;  ///< guards the next two
  int turns_ = 0;
  std::vector<pg::Connection> idle_;
  std::condition_variable turn_ended_;
};

}  // namespace freshet::events

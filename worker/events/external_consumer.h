#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <list>
#include <mutex>
#include <thread>

#include "worker/events/consumer_metrics.h"
#include "worker/events/handler.h"
#include "worker/events/readback.h"
#include "worker/runtime/context.h"

namespace freshet::events {

/// Runs a webhook or command consumer until the context stops it. One thread receives events, renews their leases and
/// reports their outcomes; `concurrency` others run the handlers. It takes one connection, and the readback's.
class ExternalConsumer {
 public:
  /// Throws `UsageError` for wrong settings.
  ExternalConsumer(ConsumerConfig config, const worker::Context& context);

 private:
  enum class Outcome { running, handled, failed, interrupted };

  struct Delivery {
    Event event;
    /// By our clock, and never later than by the database's. The handler gives up then.
    std::atomic<TimePoint> lease_ends;
    /// The handler's thread sets the next two, then this, and then leaves the delivery alone.
    std::atomic<Outcome> outcome = Outcome::running;
    std::string error;
    std::chrono::seconds least_delay{};
  };

  void dispatch(pg::Connection& primary);
  void settle(Queue& queue);
  void renew(Queue& queue);
  /// Whether there were events.
  bool fill(Queue& queue);

  void work(const std::stop_token& stop, const Handler& handler);
  Outcome deliver(Delivery& delivery, const Handler& handler);

  const ConsumerConfig config_;
  const worker::Context context_;
  ConsumerMetrics metrics_;
  Readback readback_;
  std::list<Delivery> held_;  ///< the dispatcher's; it outlasts a lost connection

  std::mutex mutex_;  ///< guards the next two
  std::deque<Delivery*> waiting_;
  bool some_finished_ = false;
  std::condition_variable_any work_waits_;
  std::condition_variable work_finished_;

  std::vector<std::jthread> handlers_;
  std::jthread dispatcher_;  ///< last, so that it is joined first
};

}  // namespace freshet::events

#pragma once

#include <mutex>
#include <thread>
#include <vector>

#include "worker/events/batch_sizer.h"
#include "worker/events/consumer_metrics.h"
#include "worker/runtime/context.h"

namespace freshet::events {

/// Runs a SQL consumer on `concurrency` threads, each with its own connection, until the context stops it. While its
/// transaction runs, the row lock of the acknowledgement holds an event, so no lease needs renewing.
class SqlConsumer {
 public:
  SqlConsumer(ConsumerConfig config, const worker::Context& context);

 private:
  void serve(pg::Connection& primary);
  std::vector<Event> await_events(Queue& queue, int max_events);
  /// Commits the events' effects and acknowledgements together, or throws.
  /// Gives the time that the handlers took. A slow commit or network is no reason for smaller batches.
  Duration apply(pg::Connection& primary, Queue& queue, std::span<const Event> events, int parameters);

  const ConsumerConfig config_;
  const worker::Context context_;
  ConsumerMetrics metrics_;

  std::mutex polling_;  ///< lets one idle thread poll for all, and guards the next two
  TimePoint last_event_ = Clock::now();
  bool backlog_ = false;

  std::vector<std::jthread> threads_;
};

}  // namespace freshet::events

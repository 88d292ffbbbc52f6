#pragma once

#include "common/runtime/metrics.h"
#include "worker/events/queue.h"

namespace freshet::events {

struct ConsumerMetrics {
  ConsumerMetrics(Metrics& metrics, const std::string& consumer)
      : handled(metrics.counter("freshet_events_handled_total", "Events handled.", {{"consumer", consumer}})),
        failed(metrics.counter("freshet_events_failed_total", "Attempts that failed.", {{"consumer", consumer}})),
        delay(metrics.latency("freshet_events_delay_seconds", "From raising an event to its first delivery.",
                              {{"consumer", consumer}})) {}

  void record(const Event& event, bool succeeded) {
    (succeeded ? handled : failed).Increment();
    if (event.attempt == 1) {
      delay.Observe(event.age_seconds);
    }
  }

  prometheus::Counter& handled;
  prometheus::Counter& failed;
  prometheus::Histogram& delay;
};

}  // namespace freshet::events

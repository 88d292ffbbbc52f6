#pragma once

#include <chrono>
#include <functional>
#include <stdexcept>
#include <string>

#include "worker/events/queue.h"
#include "worker/runtime/heartbeat.h"

namespace freshet::events {

/// A failure after which the receiver wants to be left alone for a time.
class RetryLater : public std::runtime_error {
 public:
  RetryLater(const std::string& problem, std::chrono::seconds delay) : std::runtime_error(problem), delay_(delay) {}

  std::chrono::seconds delay() const { return delay_; }

 private:
  std::chrono::seconds delay_;
};

/// Hands an event and its JSON to something outside the database, and throws unless that accepts it. It asks
/// `heartbeat` often, and gives up if that throws. One thread calls it.
using Handler = std::function<void(const Event& event, const std::string& json, const worker::Heartbeat& heartbeat)>;

}  // namespace freshet::events

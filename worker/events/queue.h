#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/pg/connection.h"
#include "worker/events/event_config.h"

namespace freshet::events {

/// One delivery of an event.
struct Event {
  std::string receipt;
  std::string id;
  std::string name;
  std::optional<std::string> key;
  std::string xid;
  std::string created_at;
  int attempt = 0;
  double age_seconds = 0;
};

/// A consumer's queue, through a connection. Both must outlive it.
class Queue {
 public:
  Queue(pg::Connection& primary, const ConsumerConfig& consumer) : primary_(primary), consumer_(consumer) {}

  std::vector<Event> receive(int max_events);
  /// How many leases still held.
  std::size_t ack(std::span<const Event> events);
  /// Whether each lease still held.
  std::vector<bool> renew(std::span<const Event> events);
  /// Schedules a retry or makes a dead letter, and logs which.
  void fail(const Event& event, std::string_view error);
  /// Gives events back without counting the attempt.
  void release(std::span<const Event> events);

 private:
  pg::Connection& primary_;
  const ConsumerConfig& consumer_;
};

/// How long to wait before polling again. NOTIFY would serialise the application's commits.
Duration poll_pause(Duration since_last_event);

}  // namespace freshet::events

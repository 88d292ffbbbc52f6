#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/pg/connection.h"
#include "worker/events/event_config.h"
#include "worker/runtime/problems.h"

namespace freshet::events {

/// One delivery of an event.
struct Event {
  pg::Param key_param() const { return key ? pg::Param(*key) : pg::Param(std::nullopt); }

  std::string receipt;
  std::string id;
  std::string name;
  std::optional<std::string> key;
  std::string xid;
  std::string created_at;
  int attempt = 0;
  double age_seconds = 0;
};

/// A consumer's queue, through a connection. All that it is given must outlive it.
class Queue {
 public:
  Queue(pg::Connection& primary, const ConsumerConfig& consumer, worker::Problems& handler_errors)
      : primary_(primary), consumer_(consumer), handler_errors_(handler_errors) {}

  std::vector<Event> receive(int max_events);
  /// How many leases still held.
  std::size_t ack(std::span<const Event> events);
  /// Whether each lease still held.
  std::vector<bool> renew(std::span<const Event> events);
  /// Schedules a retry or makes a dead letter, and logs which.
  void fail(const Event& event, std::string_view error, std::chrono::seconds least_delay = {});
  /// Gives events back without counting the attempt.
  void release(std::span<const Event> events);

 private:
  pg::Connection& primary_;
  const ConsumerConfig& consumer_;
  worker::Problems& handler_errors_;
};

/// How long to wait before polling again. NOTIFY would serialise the application's commits.
Duration poll_pause(Duration since_last_event);

}  // namespace freshet::events

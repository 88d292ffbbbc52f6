#include "worker/events/queue.h"

#include <algorithm>

#include "common/pg/sql_text.h"
#include "common/runtime/log.h"
#include "worker/runtime/report.h"

namespace freshet::events {
namespace {

std::string receipts_of(std::span<const Event> events) {
  pg::ArrayText receipts;
  for (const Event& event : events) {
    receipts.add(event.receipt);
  }
  return receipts.str();
}

std::string lease_of(const ConsumerConfig& consumer) {
  return fmt::format("{} ms", consumer.lease.count());
}

}  // namespace

std::vector<Event> Queue::receive(int max_events) {
  const pg::Result rows = primary_.exec_prepared(
      "select receipt, id, name, key, xid, pg_catalog.to_json(created_at), attempt, "
      "pg_catalog.date_part('epoch', now() - created_at) from freshet.receive($1, $2, $3)",
      {consumer_.name, max_events, lease_of(consumer_)});
  std::vector<Event> events;
  events.reserve(rows.size());
  for (const pg::Row row : rows) {
    const std::string_view quoted_time = row.view(5);
    events.push_back({.receipt = row.text(0),
                      .id = row.text(1),
                      .name = row.text(2),
                      .key = row.is_null(3) ? std::nullopt : std::optional(row.text(3)),
                      .xid = row.text(4),
                      .created_at = std::string(quoted_time.substr(1, quoted_time.size() - 2)),
                      .attempt = static_cast<int>(row.integer(6)),
                      .age_seconds = std::max(0.0, row.real(7))});
  }
  return events;
}

std::size_t Queue::ack(std::span<const Event> events) {
  return primary_.exec_prepared("select freshet.ack_all($1)", {receipts_of(events)})[0].integer(0);
}

std::vector<bool> Queue::renew(std::span<const Event> events) {
  std::vector<bool> held;
  for (const pg::Row row : primary_.exec_prepared("select freshet.renew(r, $2) from pg_catalog.unnest($1::uuid[]) r",
                                                  {receipts_of(events), lease_of(consumer_)})) {
    held.push_back(row.boolean(0));
  }
  return held;
}

void Queue::fail(const Event& event, std::string_view error, std::chrono::seconds least_delay) {
  const std::string text = worker::storable(primary_, error);
  primary_.exec_prepared("select freshet.fail_with_delay($1, $2, $3)",
                         {event.receipt, text, fmt::format("{} s", least_delay.count())});
  handler_errors_.set(consumer_.name, text);
  log::warn("consumer {}: attempt {} at event {} ({}) failed{}: {}", consumer_.name, event.attempt, event.id,
            worker::printable(event.name), event.attempt >= consumer_.retry.max_attempts ? " for good" : "", text);
}

void Queue::release(std::span<const Event> events) {
  primary_.exec_prepared("select freshet.release($1)", {receipts_of(events)});
}

Duration poll_pause(Duration since_last_event) {
  using namespace std::chrono_literals;
  return std::clamp<Duration>(since_last_event / 20, 3ms, 100ms);
}

}  // namespace freshet::events

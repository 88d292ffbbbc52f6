#include "worker/events/sql_consumer.h"

#include <algorithm>

#include "common/runtime/log.h"
#include "common/runtime/stop.h"
#include "worker/events/event_schema.h"
#include "worker/runtime/statement.h"

namespace freshet::events {
SqlConsumer::SqlConsumer(ConsumerConfig config, const worker::Context& context)
    : config_(std::move(config)), context_(context), metrics_(context.metrics, config_.name) {
  for (int i = 0; i < config_.concurrency; ++i) {
    threads_.emplace_back([this] {
      worker::keep_connected(context_, "consumer " + config_.name, [this](pg::Connection& primary) { serve(primary); });
    });
  }
}

void SqlConsumer::serve(pg::Connection& primary) {
  require_schema(primary);
  primary.set_timeout(config_.timeout + config_.lease);
  worker::set_if_known(primary, "idle_in_transaction_session_timeout", config_.lease);
  const int parameters = worker::parameter_count(primary, config_.sql);
  Queue queue(primary, config_, context_.shared.handler_errors);
  BatchSizer sizer(config_.batch);

  for (std::vector<Event> events; !(events = await_events(queue, sizer.next())).empty();) {
    const int count = static_cast<int>(events.size());
    const TimePoint start = Clock::now();
    const worker::DeadlockGuard::Scope guarded(context_.shared.deadlocks, primary);
    try {
      sizer.on_success(count, apply(primary, queue, events, parameters));
      for (const Event& event : events) {
        metrics_.record(event, true);
      }
    } catch (const std::runtime_error& error) {
      if (!primary.is_open()) {
        throw;
      }
      Clock::now() - start < BatchSizer::kDeadline ? sizer.on_failure(count) : sizer.on_deadline();
      if (count > 1) {
        log::debug("consumer {}: splitting a batch of {}: {}", config_.name, count, error.what());
        queue.release(events);
      } else if (guarded.gave_way(error)) {
        log::info("consumer {}: event {} gave way in a deadlock, and will come again", config_.name, events[0].id);
        queue.release(events);
      } else {
        queue.fail(events[0], error.what());
        metrics_.record(events[0], false);
      }
    }
  }
}

std::vector<Event> SqlConsumer::await_events(Queue& queue, int max_events) {
  const std::lock_guard lock(polling_);
  while (backlog_ ? !context_.stop.stop_requested()
                  : sleep_for(context_.stop, poll_pause(Clock::now() - last_event_))) {
    std::vector<Event> events = queue.receive(max_events);
    backlog_ = std::ssize(events) == max_events;
    if (!events.empty()) {
      last_event_ = Clock::now();
      return events;
    }
  }
  return {};
}

Duration SqlConsumer::apply(pg::Connection& primary, Queue& queue, std::span<const Event> events, int parameters) {
  const bool shared = events.size() > 1;
  // An event that brings down the connection costs its whole batch an attempt. That must not be anybody's last.
  const auto on_last_retry = [&](const Event& e) { return e.attempt > 1 && e.attempt >= config_.retry.max_attempts; };
  if (shared && std::ranges::any_of(events, on_last_retry)) {
    throw std::runtime_error("an event has its last attempt alone");
  }

  // The server keeps the deadline and commits, so that no row stays locked for a worker that is slow or frozen.
  const auto limit = shared ? std::min(BatchSizer::kDeadline, config_.timeout) : config_.timeout;
  const pg::Query keep_deadline{
      .sql = "select freshet.keep_deadline($1)", .params = {fmt::format("{} ms", limit.count())}, .prepare = true};
  const pg::Query read_clock{.sql = "select (date_part('epoch', clock_timestamp()) * 1e6)::int8", .prepare = true};
  std::vector<pg::Query> queries{read_clock};
  for (const Event& event : events) {
    std::vector<pg::Param> params = {event.key_param(), event.name, event.id};
    params.resize(parameters, std::nullopt);
    if (shared) {
      queries.push_back(keep_deadline);
    }
    queries.push_back({.sql = config_.sql, .params = std::move(params), .prepare = true});
  }
  queries.push_back({"set constraints all immediate"});  // no timeout would end deferred triggers within the commit
  queries.push_back(read_clock);
  queries.push_back({"commit"});

  const pg::Transaction transaction(primary, fmt::format("begin; set local statement_timeout = {}", limit.count()));
  if (queue.ack(events) != events.size()) {
    throw std::runtime_error("the lease ran out before the handler started");
  }
  const std::vector<pg::Result> results = primary.pipeline(queries);
  return std::chrono::microseconds(results[results.size() - 2][0].integer(0) - results[0][0].integer(0));
}

}  // namespace freshet::events

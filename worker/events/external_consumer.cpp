#include "worker/events/external_consumer.h"

#include "common/json/json_writer.h"
#include "common/runtime/log.h"
#include "worker/events/event_schema.h"
#include "worker/events/webhook.h"
#include "worker/runtime/subprocess.h"

namespace freshet::events {
namespace {

Handler command_handler(const ConfigValue& consumer, const worker::Context& context) {
  return [program = worker::read_program(consumer["command"], context.folder, context.primary_url)](
             const Event& /*event*/, const std::string& json, const worker::Heartbeat& heartbeat) {
    worker::run_program(program, json + "\n", heartbeat);
  };
}

std::string payload(const ConsumerConfig& config, const Event& event, std::string_view row) {
  std::string text;
  JsonWriter json(text);
  json.begin_object().key("id").string(event.id).key("name").string(event.name).key("key");
  event.key ? json.string(*event.key) : json.null();
  json.key("xid").string(event.xid).key("created_at").string(event.created_at);
  if (!config.stable_body) {
    json.key("attempt").integer(event.attempt);
  }
  if (!row.empty()) {
    json.key("row").raw(row);
  }
  json.end_object();
  return text;
}

}  // namespace

ExternalConsumer::ExternalConsumer(ConsumerConfig config, const worker::Context& context)
    : config_(std::move(config)),
      context_(context),
      metrics_(context.metrics, config_.name),
      readback_(config_, context_) {
  const bool is_webhook = config_.kind == ConsumerKind::webhook;
  for (int i = 0; i < config_.concurrency; ++i) {
    handlers_.emplace_back(
        [this, handler = is_webhook ? webhook_handler(config_) : command_handler(config_.source, context_)](
            const std::stop_token& stop) { work(stop, handler); });
  }
  if (is_webhook && !config_.source["secret"]) {
    log::warn("consumer {} has no secret, so its requests are not signed", config_.name);
  }
  dispatcher_ = std::jthread([this] {
    worker::keep_connected(context_, "consumer " + config_.name,
                           [this](pg::Connection& primary) { dispatch(primary); });
  });
}

void ExternalConsumer::dispatch(pg::Connection& primary) {
  require_schema(primary);
  primary.set_timeout(config_.lease);
  Queue queue(primary, config_, context_.shared.handler_errors);
  TimePoint last_event = Clock::now();
  while (true) {
    settle(queue);
    renew(queue);
    if (!context_.stop.stop_requested()) {
      last_event = fill(queue) ? Clock::now() : last_event;
    } else if (held_.empty()) {
      return;
    }
    std::unique_lock lock(mutex_);
    work_finished_.wait_for(lock, poll_pause(Clock::now() - last_event), [this] { return some_finished_; });
    some_finished_ = false;
  }
}

void ExternalConsumer::settle(Queue& queue) {
  std::vector<Event> handled;
  std::vector<std::list<Delivery>::iterator> acknowledged;
  for (auto next = held_.begin(); next != held_.end();) {
    const auto delivery = next++;
    const Outcome outcome = delivery->outcome;
    if (outcome == Outcome::handled) {
      handled.push_back(delivery->event);
      acknowledged.push_back(delivery);
    } else if (outcome == Outcome::failed) {
      queue.fail(delivery->event, delivery->error, delivery->least_delay);
      held_.erase(delivery);
    } else if (outcome == Outcome::interrupted) {
      queue.release({&delivery->event, 1});
      held_.erase(delivery);
    }
  }
  if (!handled.empty() && queue.ack(handled) < handled.size()) {
    log::warn("consumer {}: a lease ran out before its event was acknowledged; it will come again", config_.name);
  }
  for (const auto delivery : acknowledged) {
    held_.erase(delivery);
  }
}

void ExternalConsumer::renew(Queue& queue) {
  const TimePoint now = Clock::now();
  std::vector<Delivery*> due;
  std::vector<Event> events;
  for (Delivery& delivery : held_) {
    if (const TimePoint ends = delivery.lease_ends; ends > now && ends < now + config_.lease * 2 / 3) {
      due.push_back(&delivery);
      events.push_back(delivery.event);
    }
  }
  if (!due.empty()) {
    const std::vector<bool> held = queue.renew(events);
    for (std::size_t i = 0; i < due.size(); ++i) {
      due[i]->lease_ends = held[i] ? now + config_.lease : now;
    }
  }
}

bool ExternalConsumer::fill(Queue& queue) {
  const int free = config_.concurrency - static_cast<int>(held_.size());
  if (free == 0) {
    return false;
  }
  const TimePoint asked = Clock::now();
  std::vector<Event> events = queue.receive(free);
  for (Event& event : events) {
    Delivery& delivery = held_.emplace_back();
    delivery.event = std::move(event);
    delivery.lease_ends = asked + config_.lease;
    const std::lock_guard lock(mutex_);
    waiting_.push_back(&delivery);
    work_waits_.notify_one();
  }
  return !events.empty();
}

void ExternalConsumer::work(const std::stop_token& stop, const Handler& handler) {
  std::unique_lock lock(mutex_);
  while (work_waits_.wait(lock, stop, [this] { return !waiting_.empty(); })) {
    Delivery& delivery = *waiting_.front();
    waiting_.pop_front();
    lock.unlock();
    delivery.outcome = deliver(delivery, handler);
    lock.lock();
    some_finished_ = true;
    work_finished_.notify_one();
  }
}

ExternalConsumer::Outcome ExternalConsumer::deliver(Delivery& delivery, const Handler& handler) {
  TimePoint deadline = TimePoint::max();
  const worker::Heartbeat heartbeat = [&] {
    if (context_.interrupt.stop_requested()) {
      throw std::runtime_error("the worker stopped");
    }
    if (Clock::now() >= deadline) {
      throw std::runtime_error(fmt::format("timed out after {} ms", config_.timeout.count()));
    }
    if (Clock::now() >= delivery.lease_ends.load()) {
      throw std::runtime_error("the lease could not be renewed");
    }
  };
  try {
    std::optional<Readback::Turn> turn;
    if (!config_.readback.empty()) {
      turn.emplace(readback_, heartbeat);
    }
    // Waiting behind other events' readbacks is no fault of this one's.
    deadline = Clock::now() + config_.timeout;
    const std::string json = payload(config_, delivery.event, turn ? turn->row_of(delivery.event) : "");
    turn.reset();
    heartbeat();
    handler(delivery.event, json, heartbeat);
    metrics_.record(delivery.event, true);
    return Outcome::handled;
  } catch (const std::exception& error) {
    if (context_.interrupt.stop_requested()) {
      return Outcome::interrupted;
    }
    delivery.error = error.what();
    if (const auto* later = dynamic_cast<const RetryLater*>(&error)) {
      delivery.least_delay = later->delay();
    }
    metrics_.record(delivery.event, false);
    return Outcome::failed;
  }
}

}  // namespace freshet::events

#include "worker/events/event_config.h"

#include <algorithm>
#include <array>

#include "worker/runtime/statement.h"

namespace freshet::events {
namespace {

using namespace std::chrono_literals;

constexpr std::array<std::string_view, 5> kKindNames = {"sql", "webhook", "command", "pulled", "embedder"};

EventConfig read_event(const ConfigValue& value) {
  value.allow_only({"name", "table", "on", "when", "key"});
  EventConfig event{.source = value,
                    .name = value["name"].string(),
                    .table = value["table"].string(),
                    .when = value["when"].string("true"),
                    .key = value["key"].strings()};
  if (event.name.empty() || event.name.find('*') != std::string::npos) {
    value["name"].fail("must not be empty or hold a *");
  }
  const std::vector<std::string_view> operations = {"insert", "update", "delete"};
  for (const ConfigValue& on : value["on"].is_array() ? value["on"].elements() : std::vector{value["on"]}) {
    event.operations.emplace_back(operations[on.one_of(operations)]);
  }
  if (event.operations.empty()) {
    value["on"].fail("must name insert, update or delete");
  }
  return event;
}

ConsumerKind read_kind(const ConfigValue& value) {
  ConsumerKind found = ConsumerKind::pulled;
  for (const ConsumerKind kind : {ConsumerKind::sql, ConsumerKind::webhook, ConsumerKind::command}) {
    if (value[name_of(kind)]) {
      if (found != ConsumerKind::pulled) {
        value[name_of(kind)].fail("a consumer has only one of sql, webhook and command");
      }
      found = kind;
    }
  }
  return found;
}

void refuse_misplaced_keys(const ConfigValue& value, ConsumerKind kind) {
  const auto only_if = [&](bool applies, std::initializer_list<std::string_view> keys) {
    for (const std::string_view key : keys) {
      if (value[key] && !applies) {
        value[key].fail("has no meaning for a " + std::string(name_of(kind)) + " consumer");
      }
    }
  };
  only_if(kind == ConsumerKind::sql, {"batch"});
  only_if(kind == ConsumerKind::webhook, {"secret", "headers", "stable_body"});
  only_if(kind == ConsumerKind::webhook || kind == ConsumerKind::command, {"readback"});
  only_if(kind != ConsumerKind::pulled, {"concurrency", "timeout", "lease"});
}

ConsumerConfig read_consumer(const ConfigValue& value) {
  value.allow_only({"events", "sql", "webhook", "command", "readback", "concurrency", "timeout", "lease",
                    "max_attempts", "backoff", "max_backoff", "batch", "secret", "headers", "stable_body", "roles"});
  const ConsumerKind kind = read_kind(value);
  refuse_misplaced_keys(value, kind);
  ConsumerConfig consumer{
      .source = value,
      .name = value.key(),
      .patterns = value["events"].strings(),
      .roles = value["roles"] ? std::optional(value["roles"].strings()) : std::nullopt,
      .kind = kind,
      .sql = worker::without_semicolon(value["sql"].string("")),
      .readback = worker::without_semicolon(value["readback"].string("")),
      .stable_body = value["stable_body"].boolean(false),
      .concurrency = static_cast<int>(value["concurrency"].integer(1, 256, kind == ConsumerKind::sql ? 2 : 4)),
      .batch = static_cast<int>(value["batch"].integer(1, 10'000, 500)),
      .timeout = worker::read_time_limit(value["timeout"], 30s),
      .lease = worker::read_lease(value["lease"], 15s),
      .retry = worker::read_retry_policy(value, 10)};
  if (consumer.patterns.empty()) {
    value["events"].fail(R"(must list the events to get, such as ["ITEM.*"])");
  }
  if (kind == ConsumerKind::sql && consumer.sql.empty()) {
    value["sql"].fail("is empty");
  }
  return consumer;
}

}  // namespace

std::string_view name_of(ConsumerKind kind) {
  return kKindNames.at(static_cast<std::size_t>(kind));
}

std::vector<EventConfig> read_events(const Config& config) {
  std::vector<EventConfig> events;
  std::ranges::transform(config["events"].elements(), std::back_inserter(events), read_event);
  return events;
}

std::vector<ConsumerConfig> read_consumers(const Config& config) {
  std::vector<ConsumerConfig> consumers;
  std::ranges::transform(config["consumers"].members(), std::back_inserter(consumers), read_consumer);
  for (const EmbedderConfig& embedder : read_embedders(config)) {
    if (const ConfigValue twin = config["consumers"][embedder_consumer(embedder.name)]) {
      twin.fail("has the name of an embedder's own consumer");
    }
    consumers.push_back(consumer_of(embedder));
  }
  return consumers;
}

ConsumerConfig consumer_of(const EmbedderConfig& embedder) {
  const ConfigValue& value = embedder.source;
  return {.source = value,
          .name = embedder_consumer(embedder.name),
          .roles = std::vector<std::string>(),
          .kind = ConsumerKind::embedder,
          .concurrency = static_cast<int>(value["concurrency"].integer(1, 256, 2)),
          .lease = worker::read_lease(value["lease"], 15s),
          .retry = worker::read_retry_policy(value, 10)};
}

}  // namespace freshet::events

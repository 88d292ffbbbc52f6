#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "common/config/embedder_config.h"
#include "worker/runtime/retry_policy.h"

namespace freshet::events {

/// `[[events]]`
struct EventConfig {
  ConfigValue source;  ///< for errors that only the database reveals
  std::string name;
  std::string table;
  std::vector<std::string> operations;  ///< `insert`, `update` or `delete`
  std::string when;
  std::vector<std::string> key;  ///< empty: the primary key
};

enum class ConsumerKind { sql, webhook, command, pulled, embedder };

std::string_view name_of(ConsumerKind kind);

/// `[consumers.NAME]`
struct ConsumerConfig {
  /// A webhook's URL, secrets and headers are read from here by the worker alone, so that `freshetctl` needs none of
  /// them in its environment.
  ConfigValue source;
  std::string name;
  std::vector<std::string> patterns;
  std::optional<std::vector<std::string>> roles;  ///< that may receive its events; without a list, all
  ConsumerKind kind = ConsumerKind::pulled;
  std::string sql;
  std::string readback;
  bool stable_body = false;
  int concurrency = 0;
  int batch = 0;
  std::chrono::milliseconds timeout{};
  std::chrono::milliseconds lease{};
  worker::RetryPolicy retry;
};

std::vector<EventConfig> read_events(const Config& config);
/// With one for each embedder.
std::vector<ConsumerConfig> read_consumers(const Config& config);
/// It subscribes to nothing: the feeder writes its queue.
ConsumerConfig consumer_of(const EmbedderConfig& embedder);

}  // namespace freshet::events

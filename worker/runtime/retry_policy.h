#pragma once

#include <chrono>

#include "common/config/config_value.h"

/// What event consumers, jobs and imports have in common.
namespace freshet::worker {

struct RetryPolicy {
  int max_attempts = 1;
  std::chrono::milliseconds backoff{};
  std::chrono::milliseconds max_backoff{};

  /// After so many failures in a row: doubled for each, less up to half at random.
  std::chrono::milliseconds delay(int failures) const;
};

/// Reads a table's `max_attempts`, `backoff` and `max_backoff`.
RetryPolicy read_retry_policy(const ConfigValue& table, int default_attempts);
/// A duration that PostgreSQL's timeouts can hold.
std::chrono::milliseconds read_time_limit(const ConfigValue& value, std::chrono::milliseconds fallback);
/// The same, and long enough to be renewed in time.
std::chrono::milliseconds read_lease(const ConfigValue& value, std::chrono::milliseconds fallback);

}  // namespace freshet::worker

#include "worker/runtime/retry_policy.h"

#include <algorithm>
#include <cmath>

#include "common/runtime/crypto.h"

namespace freshet::worker {

using namespace std::chrono_literals;

std::chrono::milliseconds RetryPolicy::delay(int failures) const {
  const auto full = static_cast<std::uint64_t>(
      std::min<double>(std::ldexp(backoff.count(), std::min(failures - 1, 60)), max_backoff.count()));
  return std::chrono::milliseconds(full - random_u64() % (full / 2 + 1));
}

RetryPolicy read_retry_policy(const ConfigValue& table, int default_attempts) {
  const std::chrono::milliseconds backoff = read_time_limit(table["backoff"], 1s);
  return {.max_attempts = static_cast<int>(table["max_attempts"].integer(1, 1'000'000, default_attempts)),
          .backoff = backoff,
          .max_backoff = read_time_limit(table["max_backoff"], std::max<std::chrono::milliseconds>(backoff, 10min))};
}

std::chrono::milliseconds read_time_limit(const ConfigValue& value, std::chrono::milliseconds fallback) {
  const std::chrono::milliseconds limit = value.duration(fallback);
  if (limit > std::chrono::days(24)) {
    value.fail("must be at most 24d");
  }
  return limit;
}

std::chrono::milliseconds read_lease(const ConfigValue& value, std::chrono::milliseconds fallback) {
  const std::chrono::milliseconds lease = read_time_limit(value, fallback);
  if (lease < 500ms) {
    value.fail("must be at least 500ms");
  }
  return lease;
}

}  // namespace freshet::worker

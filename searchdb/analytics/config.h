#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "common/config/config.h"

namespace freshet::searchdb {

/// `[analytics]`
struct AnalyticsConfig {
  std::chrono::days retention{90};
  std::chrono::milliseconds flush_interval{10'000};
  std::int64_t popular_searches = 5;  ///< that a query needs before it is suggested to others
};

/// Empty if the config has no such section.
std::optional<AnalyticsConfig> read_analytics(const Config& config);

}  // namespace freshet::searchdb

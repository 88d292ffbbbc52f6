#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/config/config.h"

namespace freshet {

/// Of the side table that holds an alert's saved searches.
inline constexpr std::string_view kAlertsKind = "alerts";

/// `[alerts.NAME]`, but for its `source`, which `read_collections` makes a side table.
struct AlertConfig {
  ConfigValue table;
  std::string name;
  std::string collection;
  std::string event;
  ConfigValue key;  ///< the `[keys.NAME]` whose scope binds its searches, if any
  std::optional<std::chrono::milliseconds> again_after;
  std::int64_t max_per_hour = 0;
  std::chrono::milliseconds max_delay{};  ///< how long the log is kept for it
};

std::vector<AlertConfig> read_alerts(const Config& config);

}  // namespace freshet

#pragma once

#include <algorithm>
#include <string>

#include "common/config/alert_config.h"
#include "common/schema/side_table.h"
#include "searchdb/compactor.h"

namespace freshet::capture {

inline bool has_alerts(const Schema& schema) {
  return std::ranges::any_of(schema.collections,
                             [](const Collection& table) { return side_table_of(kAlertsKind, table).has_value(); });
}

/// Keeps compaction from taking what alerts have yet to read, which they record in the primary. It connects to that
/// only once there is an alert.
searchdb::FindHolds alert_holds(std::string primary_url);

}  // namespace freshet::capture

#pragma once

#include <span>
#include <string>
#include <vector>

#include "common/migration/schema_part.h"
#include "common/pg/connection.h"
#include "worker/events/triggers/condition.h"

namespace freshet::events {

/// One operation of an `[[events]]` entry, resolved against the primary. `freshet.event_sources` has a row for each.
struct EventSource {
  std::string event;
  std::string table;  ///< qualified and quoted
  std::string operation;
  std::string when;
  std::vector<std::string> key;
  SafeCondition condition;

  /// Readable, unique, and the same when entries are reordered. On an inheriting table it has a suffix.
  std::string trigger_name() const;
};

/// The triggers that raise these events: on their tables, on the tables that inherit from those, and for rows that move
/// between partitions. `sources` must have all that their tables have.
std::vector<migration::TriggerSpec> event_triggers(pg::Connection& primary, std::span<const EventSource> sources);

}  // namespace freshet::events

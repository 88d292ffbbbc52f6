#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/config/collection_config.h"
#include "common/pg/catalogue.h"
#include "feeder/capture/source/columns.h"

namespace freshet::capture {

/// Names the triggers that note one table's keys in the outbox, and the rows that they write. Watches of the same
/// table, key and columns share an id, across collections and generations. Part of the stored format.
enum class WatchId : std::int64_t {};

WatchId watch_id(const Watch& watch);
/// For keys that `freshetctl verify --repair` wants sent again in full.
WatchId repair_watch_id(std::string_view collection);
/// For keys whose vectors a worker has stored.
WatchId embedding_watch_id(std::string_view collection);

/// The values of `pg_trigger.tgenabled`: under which `session_replication_role` a trigger fires.
enum class Firing : char { origin = 'O', replica = 'R', always = 'A' };

struct CaptureTrigger {
  enum class Kind { inserts, updates, deletes, each_row, truncate };

  std::string name;
  std::string table;
  Kind kind = Kind::each_row;
  Firing firing = Firing::always;
};

/// Statement triggers where they suffice, since they write one outbox row however many rows change. Logical replication
/// passes them by, and so does a write through another member of the table's family: row triggers see those.
std::vector<CaptureTrigger> capture_triggers(const Watch& watch, const pg::Table& table);

/// The PL/pgSQL of a trigger's function.
std::string trigger_body(WatchId outbox_id, const Watch& watch, const std::vector<SqlColumn>& key,
                         CaptureTrigger::Kind kind);

/// The `set` clauses that keep that function independent of the application's session. `key` describes `watch.key`.
std::string trigger_settings(const Watch& watch, const std::vector<SqlColumn>& key);

}  // namespace freshet::capture

#include "feeder/capture/outbox/trigger_specs.h"

#include <algorithm>
#include <utility>

#include "common/pg/binary.h"
#include "feeder/capture/outbox/triggers.h"
#include "feeder/capture/outbox/virtual_columns.sql.h"

namespace freshet::capture {
namespace {

migration::TriggerSpec spec_of(const CaptureTrigger& trigger, WatchId id, const Watch& watch,
                               const std::vector<SqlColumn>& key) {
  const auto [timing, level] = [&]() -> std::pair<const char*, const char*> {
    using Kind = CaptureTrigger::Kind;
    switch (trigger.kind) {
      case Kind::inserts:
        return {"after insert", "referencing new table as new_rows for each statement"};
      case Kind::updates:
        return {"after update", "referencing old table as old_rows new table as new_rows for each statement"};
      case Kind::deletes:
        return {"after delete", "referencing old table as old_rows for each statement"};
      case Kind::each_row:
        return {"after insert or update or delete", "for each row"};
      default:
        return {"after truncate", "for each statement"};
    }
  }();
  return {.name = trigger.name,
          .table = trigger.table,
          .timing = timing,
          .level = level,
          .body = trigger_body(id, watch, key, trigger.kind),
          .settings = trigger_settings(watch, key),
          .always = trigger.firing == Firing::always,
          .replica = trigger.firing == Firing::replica};
}

pg::Result virtual_columns(pg::Connection& primary, const std::string& table) {
  return primary.exec(embedded::feeder_capture_outbox_virtual_columns_sql, {table}, pg::Format::binary);
}

}  // namespace

bool names_virtual_column(pg::Connection& primary, const Watch& watch) {
  for (const pg::Row& column : virtual_columns(primary, watch.table)) {
    if (std::ranges::count(watch.key, column.view(0)) + std::ranges::count(watch.columns, column.view(0)) > 0)
      return true;
  }
  return false;
}

std::vector<migration::TriggerSpec> trigger_specs(pg::Connection& primary, const Watch& watch) {
  const pg::Table table = pg::find_table(primary, watch.table);
  const std::vector<SqlColumn> columns = describe_columns(primary, "select * from " + table.name);
  for (const std::string& name : watch.columns) find_column(columns, name, table.name);
  std::vector<SqlColumn> key;
  key.reserve(watch.key.size());
  for (const std::string& name : watch.key) key.push_back(find_column(columns, name, table.name));
  Watch seen = watch;
  for (const pg::Row& column : virtual_columns(primary, table.name)) {
    // Every update then counts, whatever the expression may become.
    if (std::ranges::count(seen.columns, column.view(0)) > 0) seen.columns.clear();
    for (SqlColumn& part : key) {
      if (part.name != column.view(0)) continue;
      part.expression = column.text(1);
      part.inputs = pg::array_strings(column.view(2));
    }
  }
  std::vector<migration::TriggerSpec> specs;
  for (const CaptureTrigger& trigger : capture_triggers(watch, table))
    specs.push_back(spec_of(trigger, watch_id(watch), seen, key));
  return specs;
}

}  // namespace freshet::capture

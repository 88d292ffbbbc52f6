#include "feeder/capture/outbox/triggers.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>

#include "common/pg/sql_text.h"
#include "feeder/capture/outbox/read_changed_columns.sql.h"
#include "feeder/capture/outbox/read_row.sql.h"
#include "feeder/capture/outbox/read_updates.sql.h"
#include "feeder/capture/outbox/trigger.sql.h"

namespace freshet::capture {
namespace {

/// A statement with more keys asks for a rescan, which bounds the memory that the application's backend needs.
constexpr std::size_t kMostKeyPartsPerStatement = 2'000'000;
constexpr std::size_t kKeysPerOutboxRow = 500;

std::int64_t name_hash(std::string_view text) {
  return static_cast<std::int64_t>(XXH3_64bits(text.data(), text.size()) >> 1);
}

std::string column_list(std::string_view row, const std::vector<std::string>& columns) {
  std::string list;
  for (const std::string& column : columns) {
    list += fmt::format("{}{}.{}", list.empty() ? "" : ", ", row, pg::quote_identifier(column));
  }
  return list;
}

/// Under "C", keys that differ only in case are distinct whatever the column's own collation says. A type's
/// owner may define its cast to text, which would run with our rights, so such a type is written by its output
/// function.
std::string key_as_text(std::string_view row, const std::vector<SqlColumn>& key) {
  constexpr std::string_view kUsersCategories = "ACER";  // arrays, composites, enums and ranges
  std::string list;
  for (const SqlColumn& column : key) {
    const std::string value = column.expression.empty()
                                  ? fmt::format("{}.{}", row, pg::quote_identifier(column.name))
                                  : fmt::format("(select ({})::{} from (select {}) inputs)", column.expression,
                                                column.type_sql, column_list(row, column.inputs));
    const std::string text = kUsersCategories.find(column.category) == std::string_view::npos
                                 ? value + "::text"
                                 : fmt::format("case num_nulls({0}) when 0 then concat({0}) end", value);
    list += fmt::format("{}{} collate \"C\"", list.empty() ? "" : ", ", text);
  }
  return key.empty() ? "''::text" : list;
}

/// A watch without a key asks for a rescan at the first row that has changed.
std::string most_key_parts(const Watch& watch) {
  return std::to_string(watch.rescan ? 1 : kMostKeyPartsPerStatement);
}

std::string read_keys(const Watch& watch, const std::vector<SqlColumn>& key_columns, CaptureTrigger::Kind kind) {
  const std::string most = most_key_parts(watch);
  const std::string key =
      fmt::format(fmt::runtime(watch.key.size() > 1 ? "array[{}]" : "{}"), key_as_text("r", key_columns));
  if (kind == CaptureTrigger::Kind::each_row) {
    const std::string unchanged =
        watch.columns.empty() ? "false"
                              : fmt::format("tg_op = 'UPDATE' and row({})::text = row({})::text",
                                            column_list("new", watch.columns), column_list("old", watch.columns));
    return pg::fill(embedded::feeder_capture_outbox_read_row_sql, {{"new_key", key_as_text("new", key_columns)},
                                                                   {"old_key", key_as_text("old", key_columns)},
                                                                   {"unchanged", unchanged}});
  }
  if (kind == CaptureTrigger::Kind::updates) {
    return pg::fill(watch.columns.empty() ? embedded::feeder_capture_outbox_read_updates_sql
                                          : embedded::feeder_capture_outbox_read_changed_columns_sql,
                    {{"key", key}, {"columns", column_list("r", watch.columns)}, {"most", most}});
  }
  return fmt::format("keys := array(select {} from {} r limit {});\n", key,
                     kind == CaptureTrigger::Kind::inserts ? "new_rows" : "old_rows", most);
}

}  // namespace

WatchId watch_id(const Watch& watch) {
  return WatchId{
      name_hash(fmt::format("{}({})({})", watch.table, column_list("", watch.key), column_list("", watch.columns)))};
}

WatchId repair_watch_id(std::string_view collection) {
  return WatchId{name_hash(fmt::format("repair {}", collection))};
}

WatchId embedding_watch_id(std::string_view collection) {
  return WatchId{name_hash(fmt::format("embedding {}", collection))};
}

std::vector<CaptureTrigger> capture_triggers(const Watch& watch, const pg::Table& table) {
  using Kind = CaptureTrigger::Kind;
  const std::string prefix = fmt::format("freshet_capture_{:016x}_", raw(watch_id(watch)));
  std::vector<CaptureTrigger> triggers{
      {prefix + "truncate", table.name, Kind::truncate, Firing::always},
      {prefix + "row", table.name, Kind::each_row, table.in_family ? Firing::always : Firing::replica}};
  for (const std::string& heir : table.heirs) {
    triggers.push_back({fmt::format("{}row_{:016x}", prefix, name_hash(heir)), heir, Kind::each_row, Firing::always});
  }
  if (!table.in_family) {
    triggers.push_back({prefix + "insert", table.name, Kind::inserts, Firing::origin});
    triggers.push_back({prefix + "update", table.name, Kind::updates, Firing::origin});
    triggers.push_back({prefix + "delete", table.name, Kind::deletes, Firing::origin});
  }
  return triggers;
}

std::string trigger_body(WatchId outbox_id, const Watch& watch, const std::vector<SqlColumn>& key,
                         CaptureTrigger::Kind kind) {
  const std::string id = std::to_string(raw(outbox_id));
  if (kind == CaptureTrigger::Kind::truncate) {
    return fmt::format("begin\n  insert into freshet.outbox (tap, keys) values ({}, null);\n  return null;\nend\n", id);
  }
  std::string read = read_keys(watch, key, kind);
  read.pop_back();
  return pg::fill(embedded::feeder_capture_outbox_trigger_sql,
                  {{"read", read},
                   {"tap", id},
                   {"most", most_key_parts(watch)},
                   {"chunk", std::to_string(kKeysPerOutboxRow * std::max<std::size_t>(1, key.size()))}});
}

std::string trigger_settings(const Watch& watch, const std::vector<SqlColumn>& key) {
  const bool plain_key = std::ranges::all_of(key, [](const SqlColumn& column) {
    return column.key_type() != KeyType::text || column.category == 'S' || column.category == 'E';
  });
  std::string settings;
  if (!plain_key) {
    settings += "set timezone = 'UTC' set datestyle = 'ISO, YMD' set intervalstyle = postgres set bytea_output = hex ";
  }
  if (!plain_key || !watch.columns.empty()) settings += "set extra_float_digits = 1 ";
  // A plan that was made for a large statement would build a large hash table, or compile itself, for every small one.
  if (!watch.columns.empty()) settings += "set enable_hashagg = off set jit = off ";
  return settings;
}

}  // namespace freshet::capture

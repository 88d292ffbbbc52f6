#include "worker/events/triggers/event_source.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "common/pg/catalogue.h"
#include "common/pg/sql_text.h"
#include "worker/events/triggers/move_out.sql.h"
#include "worker/events/triggers/raise_event.sql.h"
#include "worker/events/triggers/recall_moved.sql.h"
#include "worker/events/triggers/virtual_columns.sql.h"

namespace freshet::events {
namespace {

// For a row that moves between partitions, PostgreSQL fires BEFORE UPDATE, and then AFTER DELETE and AFTER INSERT in
// place of AFTER UPDATE. Those fire when the statement ends, but their WHEN is evaluated as each row is written, in the
// order of their names. So the conditions can follow one row with two settings of the transaction: the row that was
// last about to be updated, and the rows that were then deleted and have not been inserted since.
constexpr std::string_view kOldRow = "pg_catalog.concat('[', old.tableoid, old.ctid, ']')";
constexpr std::string_view kUpdatingName = "pg_catalog.concat('freshet.updating_', pg_catalog.pg_trigger_depth())";
constexpr std::string_view kMoving = "pg_catalog.current_setting('freshet.moving', true)";

std::string row_being_updated() {
  return fmt::format("nullif(pg_catalog.current_setting({}, true), '')", kUpdatingName);
}

std::string is_moving_out() {
  return fmt::format("{} = {}", row_being_updated(), kOldRow);
}

std::string is_moving_in() {
  return fmt::format("pg_catalog.strpos({}, {}) > 0", kMoving, row_being_updated());
}

/// Fires if `test` holds, and then has made `rows` the ones that are moving.
std::string noting_moves(std::string_view test, std::string_view rows) {
  return fmt::format(
      "for each row when (case when {} then pg_catalog.set_config('freshet.moving', {}, true) is not null end)", test,
      rows);
}

std::string short_hash(std::string_view text) {
  return fmt::format("{:08x}", XXH32(text.data(), text.size(), 0));
}

std::string key_expression(const std::vector<std::string>& table_columns, std::string_view row) {
  std::vector<std::string> parts;
  parts.reserve(table_columns.size());
  for (const std::string& name : table_columns) {
    // JSON writes dates the same way under any DateStyle.
    parts.push_back(fmt::format("pg_catalog.to_json({}.{})", row, pg::quote_identifier(name)));
  }
  if (parts.size() == 1) {
    return parts[0] + " #>> '{}'";
  }
  return fmt::format("'[' || coalesce({}::text, 'null') || ']'",
                     fmt::join(parts, "::text, 'null') || ',' || coalesce("));
}

std::string trigger_function(std::string_view blocks) {
  return fmt::format("begin\n{}return null;\nend\n", blocks);
}

/// The triggers of one table.
class TableTriggers {
 public:
  TableTriggers(pg::Connection& primary, const std::string& table, std::vector<const EventSource*> sources)
      : table_(pg::find_table(primary, table)),
        sources_(std::move(sources)),
        has_moves_(!primary
                        .exec("select from pg_catalog.pg_class where oid = $1::regclass::oid and relkind = 'p' and not "
                              "relispartition",
                              {table})
                        .empty()) {
    for (const pg::Row row : primary.exec(embedded::worker_events_triggers_virtual_columns_sql, {table})) {
      virtual_columns_.push_back(row.text(0));
    }
  }

  void add_to(std::vector<migration::TriggerSpec>& triggers) const {
    for (const EventSource* source : sources_) {
      const migration::TriggerSpec own{.name = source->trigger_name(),
                                       .table = table_.name,
                                       .timing = "after " + source->operation,
                                       .level = level_for(source->operation),
                                       .body = trigger_function(raise(*source)),
                                       .settings = settings_for(source->condition.search_path)};
      triggers.push_back(own);
      for (const std::string& heir : table_.heirs) {
        migration::TriggerSpec& copy = triggers.emplace_back(own);
        copy.name += "_" + short_hash(heir);
        copy.table = heir;
      }
    }
    if (has_moves_) {
      add_move_triggers(triggers);
    }
  }

 private:
  static std::string settings_for(const std::string& search_path) {
    return search_path.empty() ? "" : "set search_path = " + search_path;
  }

  std::string level_for(std::string_view operation) const {
    if (!has_moves_ || operation == "update") {
      return "for each row";
    }
    return fmt::format("for each row when (({}) is not true)",
                       operation == "delete" ? is_moving_out() : is_moving_in());
  }

  /// Statements that fill in the virtual columns of `row` that `is_read` holds for.
  template <typename IsRead>
  std::string compute_virtual(std::string_view row, IsRead is_read) const {
    std::string sql;
    for (const std::string& name : virtual_columns_) {
      if (is_read(name) && std::ranges::count(table_.columns, name, &pg::TableColumn::name) > 0) {
        sql += fmt::format("execute freshet.column_query(tg_relid, {1}) into {0}.{2} using {0};\n    ", row,
                           pg::quote_literal(name), pg::quote_identifier(name));
      }
    }
    return sql;
  }

  /// A block that raises the event for the trigger's row, after `first`.
  std::string raise(const EventSource& source, std::string first = {}) const {
    const SafeCondition& condition = source.condition;
    const auto in_when = [&](const std::string& name) {
      return condition.reads_whole_row || std::ranges::count(condition.table_columns, name) > 0;
    };
    const auto in_key = [&](const std::string& name) { return std::ranges::count(source.key, name) > 0; };
    first += source.operation == "insert" ? "" : compute_virtual("old", in_when);
    first += source.operation == "delete" ? "" : compute_virtual("new", in_when);
    const std::string_view row = source.operation == "delete" ? "old" : "new";
    return pg::fill(embedded::worker_events_triggers_raise_event_sql, {{"before_when", first},
                                                                       {"when", condition.sql},
                                                                       {"before_key", compute_virtual(row, in_key)},
                                                                       {"key", key_expression(source.key, row)},
                                                                       {"row", row},
                                                                       {"name", pg::quote_literal(source.event)}});
  }

  /// Their names come after those of the events' own triggers, which only read what these change.
  void add_move_triggers(std::vector<migration::TriggerSpec>& triggers) const {
    std::string deletes;
    std::string updates;
    std::string search_path;
    for (const EventSource* source : sources_) {
      if (source->operation == "delete") {
        deletes += raise(*source);
      } else if (source->operation == "update") {
        updates += raise(*source, std::string(embedded::worker_events_triggers_recall_moved_sql));
      }
      search_path = std::max(search_path, source->condition.search_path);  // a table has one, if any
    }
    const auto add = [&](std::string_view step, std::string timing, std::string level, std::string body) {
      triggers.push_back({.name = fmt::format("freshet_move_{}_{}", short_hash(table_.name), step),
                          .table = table_.name,
                          .timing = std::move(timing),
                          .level = std::move(level),
                          .body = std::move(body),
                          .settings = settings_for(search_path)});
    };
    add("begin", "before update",
        fmt::format("for each row when (pg_catalog.set_config({}, {}, true) is null)", kUpdatingName, kOldRow),
        "begin\n  return new;  -- never called: its trigger's condition does the work\nend\n");
    add("out", "after delete",
        noting_moves(is_moving_out(), fmt::format("pg_catalog.concat({}, {})", kMoving, kOldRow)),
        pg::fill(embedded::worker_events_triggers_move_out_sql, {{"delete_events", deletes}}));
    add("in", "after insert",
        noting_moves(is_moving_in(), fmt::format("pg_catalog.replace({}, {}, '')", kMoving, row_being_updated())),
        trigger_function(updates));
  }

  pg::Table table_;
  std::vector<const EventSource*> sources_;
  bool has_moves_;  ///< it is the root of a tree of partitions, which no update can take a row out of
  std::vector<std::string> virtual_columns_;
};

}  // namespace

std::string EventSource::trigger_name() const {
  std::string label = event.substr(0, 30);
  std::ranges::transform(label, label.begin(),
                         [](unsigned char c) { return std::isalnum(c) != 0 ? std::tolower(c) : '_'; });
  const std::string identity = fmt::format("{}\n{}\n{}\n{}\n{}", event, table, operation, when, fmt::join(key, "\n"));
  return fmt::format("freshet_event_{}_{}", label, short_hash(identity));
}

std::vector<migration::TriggerSpec> event_triggers(pg::Connection& primary, std::span<const EventSource> sources) {
  std::map<std::string, std::vector<const EventSource*>> by_table;
  for (const EventSource& source : sources) {
    by_table[source.table].push_back(&source);
  }
  std::vector<migration::TriggerSpec> triggers;
  for (auto& [table, of_table] : by_table) {
    std::ranges::sort(of_table, {}, &EventSource::trigger_name);
    TableTriggers(primary, table, of_table).add_to(triggers);
  }
  return triggers;
}

}  // namespace freshet::events

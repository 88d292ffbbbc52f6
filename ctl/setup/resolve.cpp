#include "ctl/setup/resolve.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "common/config/alert_config.h"
#include "common/config/cluster_config.h"
#include "common/expression/formula.h"
#include "common/runtime/error.h"
#include "common/runtime/log.h"
#include "common/schema/side_table.h"
#include "ctl/setup/side_tables.h"
#include "feeder/capture/catalogue/table.h"
#include "feeder/capture/outbox/trigger_specs.h"
#include "feeder/capture/source/columns.h"
#include "feeder/capture/state/pairing.h"
#include "searchnode/parse/language/ordering.h"

namespace freshet::ctl {
namespace {

using capture::SqlColumn;

/// Runs `check`, and puts `subject` before what is wrong with the config.
template <typename Check>
void about(std::string_view subject, const Check& check) {
  try {
    check();
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: {}", subject, error.what()));
  } catch (const pg::Error& error) {
    if (error.connection_lost()) throw;
    throw UsageError(fmt::format("{}: {}", subject, error.what()));
  }
}

/// Looks `names` up, and replaces them by their exact spellings.
std::vector<SqlColumn> spell_out(std::vector<std::string>& names, const std::vector<SqlColumn>& columns,
                                 std::string_view owner) {
  std::vector<SqlColumn> found;
  for (std::string& name : names) {
    found.push_back(capture::find_column(columns, name, owner));
    name = found.back().name;
  }
  return found;
}

std::vector<SqlColumn> key_columns(std::vector<std::string>& names, const std::vector<SqlColumn>& columns,
                                   std::string_view owner) {
  std::vector<SqlColumn> key = spell_out(names, columns, owner);
  for (const SqlColumn& column : key) {
    if (column.is_array() || column.category == 'C' || std::ranges::count(names, column.name) > 1) {
      throw UsageError(
          fmt::format("column \"{}\" cannot be in a key: it is an array or a row, or named twice", column.name));
    }
  }
  return key;
}

std::vector<std::string> primary_key_of(const pg::Table& table) {
  if (table.primary_key.empty()) throw UsageError(fmt::format("{} has no primary key; set `key`", table.name));
  return table.primary_key;
}

/// Returns the watch's key columns.
std::vector<SqlColumn> resolve_table(pg::Connection& primary, Watch& watch) {
  const pg::Table table = capture::find_watched_table(primary, watch.table);
  watch.table = table.name;
  if (watch.key.empty() && !watch.rescan) watch.key = primary_key_of(table);
  const std::vector<SqlColumn> columns = capture::describe_columns(primary, "select * from " + table.name);
  spell_out(watch.columns, columns, table.name);
  return key_columns(watch.key, columns, table.name);
}

void require_document_keys(const std::vector<SqlColumn>& columns, const Collection& collection, std::string_view what,
                           std::string_view advice) {
  if (std::ranges::equal(columns, collection.key, {}, &SqlColumn::key_type)) return;
  std::vector<std::string> described;
  described.reserve(columns.size());
  for (const SqlColumn& column : columns) described.push_back(column.name + " " + column.type_sql);
  throw UsageError(fmt::format("{} ({}) does not match the collection's key in number or type; {}", what,
                               fmt::join(described, ", "), advice));
}

void check_affects(pg::Connection& primary, const Watch& watch, const std::vector<SqlColumn>& key,
                   const Collection& collection) {
  const std::vector<pg::Param> arrays(key.size(), "{}");
  try {
    require_document_keys(capture::describe_columns(primary, watch.affects, arrays), collection,
                          "what `affects` selects", "select exactly the keys of the documents");
  } catch (const pg::Error& error) {
    if (error.connection_lost()) throw;
    throw UsageError(
        fmt::format("{}; `affects` gets an array for each of the watch's {} key columns, as in `{} = any($1)`",
                    error.what(), key.size(), key.front().name));
  }
}

void resolve_fields(const std::vector<SqlColumn>& columns, Collection& collection, CollectionSource& source,
                    std::string_view owner) {
  for (std::size_t i = 0; i < collection.fields.size(); ++i) {
    Field& field = collection.fields[i];
    for (const SqlColumn& column : spell_out(source.columns[i], columns, owner)) {
      field.array = column.is_array() && (field.type == FieldType::keyword || field.type == FieldType::path);
      field.ltree = field.type == FieldType::path && column.holds("ltree");
      if (field.type == FieldType::keyword && column.holds("citext") && !source.states_fold[i]) field.fold = true;
      capture::field_expression(field, column);
    }
    if (field.array && i == collection.distinct) {
      throw UsageError(fmt::format("`distinct` needs one value in each row, but \"{}\" is an array", field.name));
    }
  }
}

/// A saved search has any of its fields.
void drop_missing_fields(const std::vector<SqlColumn>& columns, Collection& collection, CollectionSource& source) {
  const auto is_missing = [&](const std::string& name) {
    return std::ranges::count(columns, name, &SqlColumn::name) == 0;
  };
  std::erase_if(collection.fields, [&](const Field& field) { return is_missing(field.name); });
  std::erase_if(source.columns, [&](const std::vector<std::string>& names) { return is_missing(names.front()); });
  if (!collection.find_field("q") && !collection.find_field("filter")) {
    throw UsageError("`source` has neither a column q nor a column filter, so every search would match everything");
  }
}

void check_boost(const Collection& collection) {
  if (collection.boost.empty()) return;
  try {
    parse::bind_boost(expression::parse_boost(collection.boost, expression::FieldNames(collection)), wall_now());
  } catch (const expression::ExpressionError& error) {
    throw UsageError(fmt::format("`boost`: {}", error.what()));
  }
}

void resolve_collection(pg::Connection& primary, CollectionConfig& config) {
  Collection& collection = config.collection;
  CollectionSource& source = config.source;
  std::string owner = "`source`";
  if (!source.table.empty()) {
    const pg::Table table = capture::find_watched_table(primary, std::exchange(source.table, {}));
    owner = table.name;
    source.query = "select * from " + table.name;
    if (source.key.empty()) source.key = primary_key_of(table);
  }
  std::vector<SqlColumn> columns;
  about(owner, [&] { columns = capture::describe_columns(primary, source.query); });
  for (const SqlColumn& column : key_columns(source.key, columns, owner)) collection.key.push_back(column.key_type());
  if (side_table_of(kAlertsKind, collection)) drop_missing_fields(columns, collection, source);
  resolve_fields(columns, collection, source, owner);
  check_boost(collection);
  for (Watch& watch : source.watches) {
    about("watch of " + watch.table, [&] {
      const std::vector<SqlColumn> key = resolve_table(primary, watch);
      if (watch.rescan) return;
      if (watch.affects.empty()) {
        require_document_keys(key, collection, "its key", "set `key`, or add `affects`");
      } else {
        check_affects(primary, watch, key, collection);
      }
    });
  }
}

void add_triggers(pg::Connection& primary, const Watch& watch, std::vector<migration::TriggerSpec>& triggers) {
  std::ranges::move(capture::trigger_specs(primary, watch), std::back_inserter(triggers));
}

/// Runs `step`, which is for a generation that is on its way out, and only warns if it fails.
template <typename Step>
void if_possible(std::string_view subject, const Step& step) {
  try {
    about(subject, step);
  } catch (const UsageError& error) {
    log::warn("the generation that is served can no longer follow {}", error.what());
  }
}

}  // namespace

Resolution resolve(const Config& config, pg::Connection& primary) {
  Resolution resolution{{read_cluster(config).columns}};
  for (CollectionConfig& collection : read_collections(config)) {
    about(collection.where, [&] {
      if (is_in_every_column(collection.collection)) shape_side_table(primary, collection);
      resolve_collection(primary, collection);
      resolution.rules.push_back(review_watch_rules(primary, collection));
    });
    resolution.definition.schema.collections.push_back(std::move(collection.collection));
    resolution.definition.sources.push_back(std::move(collection.source));
  }
  return resolution;
}

migration::SchemaPart capture_schema_part(pg::Connection& primary, const std::vector<WatchRules>& wanted,
                                          const std::vector<capture::Definition>& still_fed) {
  migration::SchemaPart part{std::string(capture::kSchemaPart), capture::schema_migrations()};
  for (const WatchRules& rules : wanted) {
    for (const derive::WatchRule& rule : rules.derivation.rules) add_triggers(primary, rule.watch, part.triggers);
  }
  for (const capture::Definition& definition : still_fed) {
    for (const CollectionSource& source : definition.sources) {
      std::vector<Watch> watches = source.watches;
      if_possible("a `source`", [&] { watches = derive::derive_watches(primary, source).watches(); });
      for (const Watch& watch : watches) if_possible(watch.table, [&] { add_triggers(primary, watch, part.triggers); });
    }
  }
  return part;
}

}  // namespace freshet::ctl

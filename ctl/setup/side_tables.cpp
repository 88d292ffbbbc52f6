#include "ctl/setup/side_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <set>

#include "common/pg/sql_text.h"
#include "common/runtime/error.h"
#include "common/runtime/log.h"
#include "common/runtime/near_miss.h"
#include "common/schema/side_table.h"
#include "feeder/capture/derive/derivation.h"
#include "feeder/capture/source/columns.h"

namespace freshet::ctl {
namespace {

void check_side_columns(const std::vector<capture::SqlColumn>& columns, const CollectionConfig& config) {
  using Names = std::vector<std::string_view>;
  const bool is_rules = side_table_of(kRulesKind, config.collection).has_value();
  const Names needed = is_rules ? Names{"pin", "hide", "filter", "boost", "redirect", "data"} : Names{"words"};
  Names known = is_rules ? Names{"id", "query", "contains", "context", "starts_at", "ends_at"} : Names{"id", "finds"};
  known.insert(known.end(), needed.begin(), needed.end());
  bool does_something = false;
  for (const capture::SqlColumn& column : columns) {
    does_something = does_something || std::ranges::count(needed, column.name) > 0;
    if (std::ranges::count(known, column.name) > 0) {
      capture::find_column(columns, column.name, "the query");  // which refuses two of one name
    } else if (const std::string hint = did_you_mean(column.name, known); !hint.empty()) {
      log::warn("{}: the column \"{}\" has no meaning{}", config.where, column.name, hint);
    }
  }
  if (!does_something) {
    throw UsageError(fmt::format("the query needs a column named {}; rename one with AS", fmt::join(needed, " or ")));
  }
}

/// One document for each value of the expressions `key`, which are over `freshet_row`.
CollectionSource rows_by(std::string_view query, const std::vector<std::string>& key) {
  CollectionSource source{.columns = {{"rows"}}};
  std::string selected;
  for (const std::string& expression : key) {
    source.key.push_back(fmt::format("key_{}", source.key.size() + 1));
    selected += fmt::format("{} as {}, ", expression, source.key.back());
  }
  source.query = fmt::format(
      "select {0}pg_catalog.jsonb_agg({1} order by {1} collate \"C\") as rows from {2} freshet_row group by {3}",
      selected, "pg_catalog.to_jsonb(freshet_row.*)::text", capture::subquery(query), fmt::join(key, ", "));
  return source;
}

/// Whether the source is keyed by the table's primary key, and no change needs all rows to be read.
bool is_followed_by_key(pg::Connection& primary, const CollectionSource& source, const pg::Table& table) try {
  const std::vector<Watch> watches = derive::derive_watches(primary, source).watches();
  return std::ranges::none_of(watches, &Watch::rescan) && std::ranges::any_of(watches, [&](const Watch& watch) {
           return watch.table == table.name && watch.key == table.primary_key && watch.affects.empty();
         });
} catch (const pg::Error& error) {
  if (error.connection_lost()) throw;
  return false;
}

/// Tries the key as the query selects it, and then put at the head of its select list, which is how
/// `select words, finds from shop_synonyms` gets one. PostgreSQL judges whether either is sound.
std::optional<CollectionSource> keyed_by(pg::Connection& primary, std::string_view query, const pg::Table& table) {
  constexpr std::string_view kSelect = "select";
  if (table.primary_key.empty()) return std::nullopt;
  std::vector<std::string> selected;
  std::vector<std::string> added;
  std::string widened(kSelect);
  for (const std::string& column : table.primary_key) {
    selected.push_back("freshet_row." + pg::quote_identifier(column));
    added.push_back(fmt::format("freshet_row.freshet_key_{}", selected.size()));
    widened += fmt::format(" {} as freshet_key_{},", pg::quote_identifier(column), selected.size());
  }
  if (CollectionSource source = rows_by(query, selected); is_followed_by_key(primary, source, table)) return source;
  query.remove_prefix(query.find_first_not_of(" \t\r\n"));
  // An outer join could make the key null in rows that count.
  if (!boost::algorithm::istarts_with(query, kSelect) || boost::algorithm::icontains(query, "join")) return {};
  CollectionSource source = rows_by(widened.append(query.substr(kSelect.size())), added);
  return is_followed_by_key(primary, source, table) ? std::optional(std::move(source)) : std::nullopt;
}

}  // namespace

void shape_side_table(pg::Connection& primary, CollectionConfig& config) {
  const std::string query = config.source.query;
  check_side_columns(capture::describe_columns(primary, query), config);
  config.source = rows_by(query, {fmt::format("(pg_catalog.hashtext(freshet_row::text) & {})", kRowBuckets - 1)});
  config.collection.fields = {{std::string(kBucketRowsField), FieldType::json}};
  std::set<std::string> tables;
  for (const Watch& watch : derive::derive_watches(primary, config.source).watches()) tables.insert(watch.table);
  for (const std::string& table : tables) {
    if (std::optional<CollectionSource> keyed = keyed_by(primary, query, pg::find_table(primary, table))) {
      config.source = std::move(*keyed);
      config.collection.fields.front().name = kKeyedRowsField;
      return;
    }
  }
}

}  // namespace freshet::ctl

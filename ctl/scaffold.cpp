#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "common/pg/sql_text.h"
#include "common/runtime/error.h"
#include "common/schema/decimal.h"
#include "ctl/commands.h"
#include "ctl/scaffold_sample.sql.h"
#include "ctl/toml_text.h"
#include "feeder/capture/catalogue/table.h"
#include "feeder/capture/source/columns.h"

namespace freshet::ctl {
namespace {

using capture::SqlColumn;

std::string lower_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

std::string collection_name(const std::string& table) {
  std::string name = table.substr(table.rfind('.') + 1);
  std::erase(name, '"');
  std::ranges::replace_if(name, std::not_fn(is_bare), '_');
  return name.empty() ? "documents" : lower_case(name);
}

/// Why a column is better left out of search; empty if it is not.
std::string_view reason_to_omit(const SqlColumn& column) {
  const std::string name = lower_case(column.name);
  for (const std::string_view word : {"password", "passwd", "secret", "token", "api_key"}) {
    if (name.find(word) != std::string::npos) return "its name suggests a secret";
  }
  return column.type == "bytea" || column.type == "tsvector" ? "its type is not for reading" : "";
}

const SqlColumn* coordinate(const std::vector<SqlColumn>& columns, std::initializer_list<std::string_view> names) {
  const auto found = std::ranges::find_if(columns, [&](const SqlColumn& column) {
    return std::ranges::count(names, lower_case(column.name)) > 0 && column.category == 'N' && !column.is_integer();
  });
  return found == columns.end() ? nullptr : &*found;
}

std::string field_line(pg::Connection& primary, const pg::Table& table, const SqlColumn& column) {
  const pg::Result sampled =
      primary.exec(pg::fill(embedded::ctl_scaffold_sample_sql,
                            {{"column", pg::quote_identifier(column.name)}, {"table", table.name}}),
                   {table.name, column.name});
  const pg::Row sample = sampled[0];
  FieldType type = capture::natural_type(column);
  if (type == FieldType::text && sample.boolean(0)) type = FieldType::keyword;
  if (type == FieldType::json && !sample.is_null(1) && sample.boolean(1)) type = FieldType::attributes;

  std::string options;
  if (type == FieldType::decimal) {
    // An unconstrained quotient has twenty digits after the point, which would leave none before it.
    const std::int64_t scale =
        sample.is_null(3) ? std::clamp<std::int64_t>(sample.integer(2), 2, 6) : sample.integer(3);
    if (scale > kMaxScale / 2) type = FieldType::floating;
    if (type == FieldType::decimal) options += fmt::format(", scale = {}", scale);
  }
  std::string name = column.name;
  std::ranges::replace_if(name, [](char c) { return c == '.' || c == '*'; }, '_');
  if (name == "_id" || name == "_score") name += "_";
  if (name != column.name) options += ", column = " + toml_value(column.name);
  const std::string key = toml_key(name);
  if (options.empty()) return fmt::format("{} = \"{}\"", key, name_of(type));
  return fmt::format("{} = {{ type = \"{}\"{} }}", key, name_of(type), options);
}

}  // namespace

int scaffold(const std::string& url, const std::string& table_name) {
  pg::Connection primary(url, {"freshetctl"});
  const pg::Table table = capture::find_watched_table(primary, table_name);
  if (table.primary_key.empty()) {
    throw UsageError(
        fmt::format("{} has no primary key; add one, or write the config by hand with a `key`", table.name));
  }
  const std::vector<SqlColumn> columns = capture::describe_columns(primary, "select * from " + table.name);
  std::string fields;
  for (const SqlColumn& column : columns) {
    const std::string_view omitted = reason_to_omit(column);
    fields += omitted.empty() ? field_line(primary, table, column) + "\n"
                              : fmt::format("# {} is left out: {}\n", toml_value(column.name), omitted);
  }
  const SqlColumn* lat = coordinate(columns, {"lat", "latitude"});
  const SqlColumn* lon = coordinate(columns, {"lon", "lng", "long", "longitude"});
  if (lat != nullptr && lon != nullptr) {
    const bool taken = std::ranges::count(columns, "location", &SqlColumn::name) > 0;
    fields += fmt::format("{} = {{ type = \"geo\", lat = {}, lon = {} }}\n", taken ? "geo_location" : "location",
                          toml_value(lat->name), toml_value(lon->name));
  }
  fmt::print(
      "[primary]\nurl = {0}\n\n[collections.{1}]\ntable = {2}\n\n"
      "# \"text\" is searched by its words; the other types are filtered, sorted and counted.\n"
      "[collections.{1}.fields]\n{3}",
      toml_value(url), collection_name(table.name), toml_value(table.name), fields);
  return 0;
}

}  // namespace freshet::ctl

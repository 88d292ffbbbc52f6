#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "common/pg/sql_text.h"
#include "common/runtime/error.h"
#include "common/schema/decimal.h"
#include "ctl/commands.h"
#include "ctl/scaffold/related.h"
#include "ctl/scaffold/sample.sql.h"
#include "ctl/toml_text.h"
#include "feeder/capture/catalogue/table.h"
#include "feeder/capture/source/columns.h"

namespace freshet::ctl {
namespace {

std::string lower_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

std::string collection_name(const std::string& table) {
  std::string name = bare_name(table);
  std::ranges::replace_if(name, std::not_fn(is_bare), '_');
  return name.empty() ? "documents" : lower_case(name);
}

/// Why a column is better left out of search; empty if it is not.
std::string_view reason_to_omit(const FieldCandidate& column) {
  const std::string name = lower_case(column.name + " " + column.origin.name);
  for (const std::string_view word : {"password", "passwd", "secret", "token", "api_key"}) {
    if (name.find(word) != std::string::npos) return "its name suggests a secret";
  }
  return column.origin.type == "bytea" || column.origin.type == "tsvector" ? "its type is not for reading" : "";
}

const FieldCandidate* coordinate(const std::vector<FieldCandidate>& columns,
                                 std::initializer_list<std::string_view> names) {
  const auto found = std::ranges::find_if(columns, [&](const FieldCandidate& column) {
    return std::ranges::count(names, lower_case(column.name)) > 0 && column.origin.category == 'N' &&
           !column.origin.is_integer();
  });
  return found == columns.end() ? nullptr : &*found;
}

std::string_view remark_on(const capture::SqlColumn& column) {
  if (column.holds("citext")) return "  # citext: folded, so case does not count";
  if (column.holds("ltree")) return "  # ltree: a.b is shown as a > b";
  return column.type == "interval" ? "  # interval: in seconds" : "";
}

std::string field_line(pg::Connection& primary, const FieldCandidate& column) {
  const pg::Result sampled =
      primary.exec(pg::fill(embedded::ctl_scaffold_sample_sql,
                            {{"column", pg::quote_identifier(column.origin.name)}, {"table", column.table}}),
                   {column.table, column.origin.name});
  const pg::Row sample = sampled[0];
  FieldType type = capture::natural_type(column.origin);
  if (type == FieldType::text && (sample.boolean(0) || column.shape == FieldCandidate::Shape::labels))
    type = FieldType::keyword;
  if (type == FieldType::json && !sample.is_null(1) && sample.boolean(1)) type = FieldType::attributes;
  if (column.origin.holds("citext")) type = FieldType::keyword;
  if (column.origin.holds("ltree")) type = FieldType::path;

  std::string options = column.origin.holds("citext") ? ", fold = true" : "";
  if (type == FieldType::vector) {
    const pg::Result size =
        primary.exec(fmt::format("select pg_catalog.cardinality({0}::real[]) from {1} where {0} is not null limit 1",
                                 pg::quote_identifier(column.origin.name), column.table));
    if (size.empty())
      return fmt::format("# {} is left out: it has no vector yet to tell its dimensions", toml_value(column.name));
    options = ", dimensions = " + size[0].text(0);
  }
  if (type == FieldType::text && sample.boolean(4)) options += ", html = true";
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
  if (options.empty()) return fmt::format("{} = \"{}\"{}", key, name_of(type), remark_on(column.origin));
  return fmt::format("{} = {{ type = \"{}\"{} }}{}", key, name_of(type), options, remark_on(column.origin));
}

/// Adds those that a collection has room for, each under a name of its own. Returns a comment if any are left out.
std::string add_related(std::vector<FieldCandidate> related, std::vector<FieldCandidate>& columns) {
  constexpr std::size_t kLongestName = 59;  // PostgreSQL's 63 bytes, less a suffix
  for (FieldCandidate& candidate : related) {
    if (columns.size() + 1 >= kMaxFields) {
      return fmt::format("# {} and further columns are left out: a collection has at most {} fields\n",
                         toml_value(candidate.name), kMaxFields);
    }
    std::string stem = candidate.name;
    std::ranges::replace_if(stem, [](char c) { return c == '.' || c == '*'; }, '_');
    if (stem.size() > kLongestName) {
      std::size_t end = kLongestName;
      while ((stem[end] & 0xC0) == 0x80) --end;
      stem.resize(end);
    }
    candidate.name = stem;
    for (int n = 2; std::ranges::count(columns, candidate.name, &FieldCandidate::name) > 0; ++n) {
      candidate.name = fmt::format("{}_{}", stem, n);
    }
    columns.push_back(std::move(candidate));
  }
  return "";
}

}  // namespace

int scaffold(const std::string& url, const std::string& table_name, bool follow) {
  pg::Connection primary(url, {"freshetctl"});
  const pg::Table table = capture::find_watched_table(primary, table_name);
  if (table.primary_key.empty()) {
    throw UsageError(
        fmt::format("{} has no primary key; add one, or write the config by hand with a `key`", table.name));
  }
  std::vector<FieldCandidate> columns = own_candidates(primary, table);
  const std::string overflow = follow ? add_related(related_candidates(primary, table), columns) : "";
  std::string fields;
  std::vector<FieldCandidate> selected;
  for (const FieldCandidate& column : columns) {
    const std::string_view omitted = reason_to_omit(column);
    fields += omitted.empty() ? field_line(primary, column) + "\n"
                              : fmt::format("# {} is left out: {}\n", toml_value(column.name), omitted);
    if (omitted.empty() || std::ranges::count(table.primary_key, column.name) > 0) selected.push_back(column);
  }
  const std::string rows = follow
                               ? fmt::format("source = {}\nkey = {}", toml_lines(source_of(primary, table, selected)),
                                             toml_value(table.primary_key))
                               : "table = " + toml_value(table.name);
  const FieldCandidate* lat = coordinate(columns, {"lat", "latitude"});
  const FieldCandidate* lon = coordinate(columns, {"lon", "lng", "long", "longitude"});
  if (lat != nullptr && lon != nullptr) {
    const bool taken = std::ranges::count(columns, "location", &FieldCandidate::name) > 0;
    fields += fmt::format("{} = {{ type = \"geo\", lat = {}, lon = {} }}\n", taken ? "geo_location" : "location",
                          toml_value(lat->name), toml_value(lon->name));
  }
  fmt::print(
      "[primary]\nurl = {0}\n\n[collections.{1}]\n{2}\n\n"
      "# \"text\" is searched by its words; the other types are filtered, sorted and counted.\n"
      "[collections.{1}.fields]\n{3}",
      toml_value(url), collection_name(table.name), rows, fields + overflow);
  return 0;
}

}  // namespace freshet::ctl

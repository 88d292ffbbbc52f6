#include "feeder/capture/catalogue/table.h"

#include <fmt/core.h>

#include "common/pg/sql_text.h"
#include "common/runtime/error.h"
#include "common/runtime/near_miss.h"
#include "feeder/capture/catalogue/locked_relations.sql.h"
#include "feeder/capture/catalogue/table.sql.h"
#include "feeder/capture/catalogue/table_names.sql.h"
#include "feeder/capture/source/binary.h"
#include "feeder/capture/source/columns.h"

namespace freshet::capture {
namespace {

std::vector<std::string> names_in(std::string_view array) {
  std::vector<std::string> names;
  for (const auto& element : array_elements(array)) names.emplace_back(element.value_or(""));
  return names;
}

pg::Result look_up(pg::Connection& primary, const std::string& name) {
  return primary.exec(embedded::feeder_capture_catalogue_table_sql, {name}, pg::Format::binary);
}

[[noreturn]] void no_such_table(pg::Connection& primary, const std::string& name) {
  const pg::Result tables = primary.exec(embedded::feeder_capture_catalogue_table_names_sql);
  std::vector<std::string_view> names;
  for (const pg::Row& table : tables) names.push_back(table.view(0));
  throw UsageError(fmt::format("there is no table {}{}", name, did_you_mean(name, names)));
}

}  // namespace

Table find_table(pg::Connection& primary, const std::string& name) {
  pg::Result found;
  try {
    found = look_up(primary, name);
  } catch (const pg::Error& error) {
    constexpr std::string_view kInvalidName = "42602";  // one with a space, for example
    if (error.sqlstate() != kInvalidName) throw;
    found = look_up(primary, pg::quote_identifier(name));
  }
  if (found.empty()) no_such_table(primary, name);
  const pg::Row row = found[0];
  if (row.view(1) != "r" && row.view(1) != "p") {
    throw UsageError(
        fmt::format("{} is not an ordinary table, so no trigger sees it change; read it in `source`, and `watch` the "
                    "tables behind it",
                    row.view(0)));
  }
  return {row.text(0), row.boolean(2), names_in(row.view(3)), names_in(row.view(4)), row.integer(5)};
}

std::vector<Relation> relations_read_by(pg::Connection& primary, std::string_view query) {
  // Planning a query locks all that it reads, and a pipeline is one transaction.
  const std::string plan = fmt::format("select * from {} s limit 0", subquery(query));
  const std::vector<pg::Query> queries{
      {plan}, {embedded::feeder_capture_catalogue_locked_relations_sql, {}, pg::Format::binary}};
  const std::vector<pg::Result> results = primary.pipeline(queries);
  std::vector<Relation> relations;
  for (const pg::Row& row : results.back()) {
    relations.push_back({row.text(0), row.boolean(1), names_in(row.view(2))});
  }
  return relations;
}

}  // namespace freshet::capture

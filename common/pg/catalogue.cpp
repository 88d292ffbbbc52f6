#include "common/pg/catalogue.h"

#include <fmt/core.h>

#include "common/pg/binary.h"
#include "common/pg/sql_text.h"
#include "common/pg/table.sql.h"
#include "common/pg/table_columns.sql.h"
#include "common/pg/table_names.sql.h"
#include "common/runtime/error.h"
#include "common/runtime/near_miss.h"

namespace freshet::pg {
namespace {

Result look_up_relation(Connection& connection, const std::string& name) {
  try {
    return connection.exec(embedded::common_pg_table_sql, {name}, Format::binary);
  } catch (const Error& error) {
    constexpr std::string_view kInvalidName = "42602";  // one with a space, for example
    if (error.connection_lost()) throw;
    if (error.sqlstate() != kInvalidName) throw UsageError(fmt::format("table {}: {}", name, error.what()));
  }
  return connection.exec(embedded::common_pg_table_sql, {quote_identifier(name)}, Format::binary);
}

[[noreturn]] void no_such_table(Connection& connection, const std::string& name) {
  const Result tables = connection.exec(embedded::common_pg_table_names_sql);
  std::vector<std::string_view> names;
  for (const Row& table : tables) names.push_back(table.view(0));
  throw UsageError(fmt::format("there is no table {}{}", name, did_you_mean(name, names)));
}

std::vector<TableColumn> columns_of(Connection& connection, const std::string& table) {
  std::vector<TableColumn> columns;
  for (const Row row : connection.exec(embedded::common_pg_table_columns_sql, {table})) {
    columns.push_back({.name = row.text(0),
                       .type = row.text(1),
                       .type_name = row.text(2),
                       .category = row.view(3).front(),
                       .scale = row.is_null(4) ? std::nullopt : std::optional(static_cast<int>(row.integer(4))),
                       .not_null = row.boolean(5),
                       .generated = row.boolean(6),
                       .always_identity = row.boolean(7),
                       .sequence = row.text(8),
                       .default_sql = row.text(9)});
  }
  return columns;
}

}  // namespace

Table find_table(Connection& connection, const std::string& name, std::string_view advice) {
  const Result found = look_up_relation(connection, name);
  if (found.empty()) no_such_table(connection, name);
  const Row row = found[0];
  if (row.view(1) != "r" && row.view(1) != "p") {
    throw UsageError(fmt::format("{} is not an ordinary table{}", row.view(0), advice));
  }
  return {.name = row.text(0),
          .columns = columns_of(connection, row.text(0)),
          .primary_key = array_strings(row.view(4)),
          .in_family = row.boolean(2),
          .heirs = array_strings(row.view(3)),
          .estimated_rows = row.integer(5)};
}

const TableColumn& Table::column(std::string_view wanted) const {
  std::vector<std::string_view> names;
  for (const TableColumn& candidate : columns) {
    if (candidate.name == wanted) {
      return candidate;
    }
    names.push_back(candidate.name);
  }
  throw UsageError(fmt::format(R"({} has no column "{}"{})", name, wanted, did_you_mean(wanted, names)));
}

std::vector<std::string> Table::key(const std::vector<std::string>& chosen) const {
  for (const std::string& wanted : chosen) {
    column(wanted);
  }
  if (chosen.empty() && primary_key.empty()) {
    throw UsageError(fmt::format(R"({} has no primary key; name the columns that identify a row with "key")", name));
  }
  return chosen.empty() ? primary_key : chosen;
}

}  // namespace freshet::pg

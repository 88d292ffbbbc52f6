#include "feeder/worker/table.h"

#include <fmt/core.h>

#include <map>

#include "common/runtime/error.h"
#include "common/runtime/near_miss.h"
#include "feeder/worker/table_columns.sql.h"

namespace freshet::worker {
namespace {

std::string qualified_name(pg::Connection& connection, const std::string& written) {
  try {
    const pg::Result found = connection.exec(
        "select format('%I.%I', n.nspname, c.relname) from pg_class c join pg_namespace n on n.oid = c.relnamespace "
        "where c.oid = to_regclass($1) and c.relkind in ('r', 'p')",
        {written});
    if (!found.empty()) {
      return found[0].text(0);
    }
  } catch (const pg::Error& error) {
    if (error.connection_lost()) {
      throw;
    }
    throw UsageError(fmt::format("table {}: {}", written, error.what()));
  }
  const pg::Result tables = connection.exec("select oid::regclass from pg_class where relkind in ('r', 'p')");
  std::vector<std::string_view> names;
  for (const pg::Row row : tables) {
    names.push_back(row.view(0));
  }
  throw UsageError(fmt::format("there is no table {}{}", written, did_you_mean(written, names)));
}

}  // namespace

Table::Table(pg::Connection& connection, const std::string& written) : name(qualified_name(connection, written)) {
  std::map<std::int64_t, std::string> key_by_position;
  for (const pg::Row row : connection.exec(embedded::feeder_worker_table_columns_sql, {name})) {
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
    if (!row.is_null(10)) {
      key_by_position[row.integer(10)] = row.text(0);
    }
  }
  for (const auto& entry : key_by_position) {
    primary_key.push_back(entry.second);
  }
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

}  // namespace freshet::worker

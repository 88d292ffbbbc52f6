#include "worker/runtime/statement.h"

#include <fmt/core.h>
#include <libpq-fe.h>

#include "common/migration/migration.h"

namespace freshet::worker {

std::string without_semicolon(std::string sql) {
  sql.erase(sql.find_last_not_of("; \t\r\n") + 1);
  return sql;
}

int parameter_count(pg::Connection& connection, std::string_view sql) {
  return PQnparams(connection.describe(sql).native());
}

void check_statement(pg::Connection& connection, const ConfigValue& source, std::string_view sql, int max_parameters) {
  try {
    if (const int count = parameter_count(connection, sql); count > max_parameters) {
      source.fail(fmt::format("uses ${}, but gets nothing beyond ${}", count, max_parameters));
    }
  } catch (const pg::Error& error) {
    if (error.connection_lost()) {
      throw;
    }
    // The statement may use our own schema, which the first `init` has yet to make.
    const bool undefined = error.sqlstate() == "3F000" || error.sqlstate() == "42P01" || error.sqlstate() == "42883";
    if (!undefined || sql.find("freshet.") == std::string_view::npos || table_exists(connection, "freshet.queue")) {
      source.fail(error.what());
    }
  }
}

void set_if_known(pg::Connection& connection, std::string_view setting, std::chrono::milliseconds value) {
  connection.exec("select set_config($1, $2, false) where current_setting($1, true) is not null",
                  {setting, value.count()});
}

bool table_exists(pg::Connection& connection, std::string_view name) {
  return !connection.exec("select to_regclass($1)", {name})[0].is_null(0);
}

void require_version(pg::Connection& primary, std::string_view part, std::size_t version) {
  const std::size_t found = migration::installed_version(primary, part);
  if (found < version) {
    throw std::runtime_error(fmt::format(R"(the primary is not set up for {}; run "freshetctl init")", part));
  }
  if (found > version) {
    throw std::runtime_error(
        fmt::format("the primary's tables for {} are of version {}, and this program knows only {}; upgrade it", part,
                    found, version));
  }
}

}  // namespace freshet::worker

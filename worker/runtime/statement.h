#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "common/config/config_value.h"
#include "common/pg/connection.h"
#include "common/runtime/error.h"

namespace freshet::worker {

/// Without a final `;`, so that it can stand inside another statement.
std::string without_semicolon(std::string sql);

/// The highest `$n` in the user's statement. PostgreSQL refuses values beyond it.
int parameter_count(pg::Connection& connection, std::string_view sql);

/// Blames `source` unless `sql` is one valid statement with at most so many parameters. Runs nothing.
void check_statement(pg::Connection& connection, const ConfigValue& source, std::string_view sql, int max_parameters);

/// Sets a timeout for the session, if this version of PostgreSQL has it. Zero turns it off.
void set_if_known(pg::Connection& connection, std::string_view setting, std::chrono::milliseconds value);

bool table_exists(pg::Connection& connection, std::string_view name);

/// Throws, saying what to do, unless `freshetctl init` has brought `part` to exactly this version.
void require_version(pg::Connection& primary, std::string_view part, std::size_t version);

/// Calls `action`, and puts the place of `source` in the config before a `UsageError` that it throws.
template <typename Action>
auto blame(const ConfigValue& source, Action action) {
  try {
    return action();
  } catch (const UsageError& error) {
    source.fail(error.what());
  }
}

}  // namespace freshet::worker

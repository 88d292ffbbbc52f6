#pragma once

#include <string>
#include <vector>

#include "common/pg/connection.h"

namespace freshet::events {

/// An event's `when`, fit for a function that runs with its owner's rights: no other role can create something that
/// one of its names or operators would then stand for.
struct SafeCondition {
  std::string sql;
  std::string search_path;  ///< to run it with; empty if it needs only `pg_catalog`
  std::vector<std::string> table_columns;
  bool reads_whole_row = false;
  std::string warning;
};

/// Has PostgreSQL look up the names in `when` on the connection's search path, in a transaction that is rolled back.
/// `table` is qualified and quoted. Throws `UsageError` if `when` is wrong, or cannot be made safe.
SafeCondition bind_condition(pg::Connection& primary, const std::string& table, std::string_view operation,
                             const std::string& when);

}  // namespace freshet::events

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/pg/connection.h"

namespace freshet::pg {

struct TableColumn {
  std::string name;
  std::string type;       ///< as SQL writes it, such as `numeric(10,2)`; for a domain, its base type
  std::string type_name;  ///< in `pg_type`, such as `int8`
  char category = 'S';    ///< in `pg_type`: S for strings, A for arrays
  std::optional<int> scale;
  bool not_null = false;
  bool generated = false;
  bool always_identity = false;
  std::string sequence;     ///< of a serial or identity column
  std::string default_sql;  ///< empty if it has none
};

/// One of the application's tables, as the catalogue described it.
struct Table {
  /// Throws `UsageError` if there is none.
  const TableColumn& column(std::string_view wanted) const;
  /// The `chosen` columns, checked, or else the primary key's. Throws `UsageError` if there are neither.
  std::vector<std::string> key(const std::vector<std::string>& chosen) const;

  std::string name;  ///< qualified and quoted
  std::vector<TableColumn> columns;
  std::vector<std::string> primary_key;
  /// It has a parent or children, so that a statement on another table can write its rows.
  bool in_family = false;
  std::vector<std::string> heirs;  ///< descendants by INHERITS, which unlike partitions get no copy of its triggers
  std::int64_t estimated_rows = 0;
};

/// The table that `name` names: as SQL reads it, or else to the letter. Throws `UsageError` if there is none. If it
/// names another kind of relation, such as a view, that message ends with `advice`.
Table find_table(Connection& connection, const std::string& name, std::string_view advice = {});

}  // namespace freshet::pg

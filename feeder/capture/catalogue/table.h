#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/pg/connection.h"

namespace freshet::capture {

/// One of the application's tables.
struct Table {
  std::string name;  ///< qualified and quoted
  /// It has a parent or children, so that a statement on another table can write its rows.
  bool in_family = false;
  std::vector<std::string> heirs;  ///< descendants by INHERITS, which unlike partitions get no copy of its triggers
  std::vector<std::string> primary_key;
  std::int64_t estimated_rows = 0;
};

/// Throws `UsageError` if there is no such relation, or it is one whose writes no trigger sees, such as a view.
Table find_table(pg::Connection& primary, const std::string& name);

struct Relation {
  std::string name;  ///< qualified and quoted
  bool is_view = false;
  std::vector<std::string> lineage;  ///< itself and its ancestors
};

/// What a query reads, also through views.
std::vector<Relation> relations_read_by(pg::Connection& primary, std::string_view query);

}  // namespace freshet::capture

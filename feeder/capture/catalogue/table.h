#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/pg/catalogue.h"

namespace freshet::capture {

/// Throws `UsageError` if there is no such relation, or it is one whose writes no trigger sees, such as a view.
pg::Table find_watched_table(pg::Connection& primary, const std::string& name);

struct ReadRelation {
  std::string name;  ///< qualified and quoted
  bool is_view = false;
  std::vector<std::string> lineage;  ///< itself and its ancestors
};

/// What a query reads, also through views.
std::vector<ReadRelation> relations_read_by(pg::Connection& primary, std::string_view query);

}  // namespace freshet::capture

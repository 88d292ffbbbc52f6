#pragma once

#include <string>
#include <vector>

#include "common/pg/catalogue.h"
#include "feeder/capture/source/columns.h"

namespace freshet::ctl {

/// A column that a scaffolded collection could have, and the table's column that its values come from.
struct FieldCandidate {
  enum class Shape {
    single,
    list,    ///< an array of the children's values
    labels,  ///< the same, through a many-to-many table
  };

  std::string name;
  std::string sql;  ///< in which the collection's own table is `t`
  std::string table;
  capture::SqlColumn origin;
  Shape shape = Shape::single;
  std::string join = {};  ///< what it needs in the FROM clause
};

/// The table's own columns.
std::vector<FieldCandidate> own_candidates(pg::Connection& primary, const pg::Table& table);

/// What one foreign key away has to offer: a parent's columns; the words of children, and the least and greatest of
/// their numbers and times; and the words of what a many-to-many table links it to. Names may repeat.
std::vector<FieldCandidate> related_candidates(pg::Connection& primary, const pg::Table& table);

/// The query that gives those columns for each of the table's rows.
std::string source_of(pg::Connection& primary, const pg::Table& table, const std::vector<FieldCandidate>& candidates);

/// Without its schema or quotes.
std::string bare_name(const std::string& table);

}  // namespace freshet::ctl

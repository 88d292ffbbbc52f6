#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "feeder/capture/derive/catalogue.h"

/// A query, reduced to what ties its tables' rows to its keys: the equalities, and where each of them holds. Whatever
/// else the query does only counts as reading columns. So a construct that is not understood loses a link, and cannot
/// make a false one.
namespace freshet::derive {

using ScopeId = std::size_t;
using VariableId = std::size_t;
using OccurrenceId = std::size_t;

/// A part of a query that may or may not have a row for a row of what surrounds it: a subquery, a branch of a union,
/// the nullable side of an outer join.
struct JoinScope {
  std::vector<ScopeId> parents;                                    ///< where it has a row, so have they
  bool implied = false;                                            ///< and the other way round
  std::vector<std::pair<VariableId, VariableId>> equalities = {};  ///< true for each of its rows
};

/// One mention of a table. A table that is joined with itself has two.
struct TableOccurrence {
  const Relation* relation = nullptr;
  std::set<std::string> columns = {};  ///< those that can change a document
  bool whole_row = false;              ///< any can, also one that is added later
  ScopeId scope = 0;
};

/// Where a subquery's column gets its value from.
struct ValueOrigin {
  ScopeId branch = 0;
  std::optional<VariableId> value;  ///< empty if it is computed
  /// Whether a row of the branch bears only on output rows with its own value. Under a LIMIT it also displaces others.
  bool transparent = true;
};

/// A value. At most one of the members after `comparison` says what it is.
struct Variable {
  ScopeId scope = 0;  ///< which has a row unless the value is null
  ValueComparison comparison = {};

  const TableAttribute* attribute = nullptr;  ///< a column, of `occurrence`
  OccurrenceId occurrence = 0;
  std::optional<std::string> literal = {};
  std::optional<VariableId> element_of = {};
  std::vector<VariableId> concatenation = {};  ///< of these values' texts
  std::vector<ValueOrigin> origins = {};       ///< one for each branch
};

struct JoinGraph {
  std::vector<JoinScope> scopes;  ///< a scope comes after its parents
  std::vector<TableOccurrence> occurrences;
  std::vector<Variable> variables;
  std::vector<VariableId> key;
  std::set<Oid> functions;  ///< that it calls
  bool reads_clock = false;
  bool leaves_order_open = false;  ///< of the rows that an aggregate or `array(…)` lists
};

/// `query` is from `Catalogue::analyse`, and its first `key_size` columns are the key. Views are expanded. Throws
/// `UsageError` if that makes more than 1,000 subqueries.
JoinGraph build_join_graph(Catalogue& catalogue, const TreeNode& query, std::size_t key_size);

}  // namespace freshet::derive

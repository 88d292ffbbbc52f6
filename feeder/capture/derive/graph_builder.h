#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "feeder/capture/derive/join_graph.h"

namespace freshet::derive {

/// Walks a query's node tree to make its `JoinGraph`. A subquery's column is evaluated only once something refers to
/// it, so that what a view offers and no field takes is not watched. Queries and their FROM clauses are in
/// join_graph.cpp, and expressions in join_graph_expressions.cpp.
class GraphBuilder {
 public:
  explicit GraphBuilder(Catalogue& catalogue) : catalogue_(catalogue) {}

  JoinGraph build(const Node& query, std::size_t key_size) &&;

 private:
  struct Level;

  /// An entry of a query's range table.
  struct Range {
    ScopeId scope = 0;
    std::optional<OccurrenceId> occurrence = {};
    Level* subquery = nullptr;
    std::map<std::int64_t, std::optional<VariableId>> columns = {};
  };

  /// One `Query` node, at one of the places where it is used.
  struct Level {
    const Node* query = nullptr;
    Level* outer = nullptr;
    ScopeId result = 0;  ///< of its output rows
    ScopeId rows = 0;    ///< of its FROM clause, which may be empty where an aggregate still gives a row
    std::map<std::int64_t, Range> ranges = {};
    std::vector<Level*> branches = {};  ///< of a set operation
    std::map<std::int64_t, std::vector<Origin>> outputs = {};
  };

  /// Where an expression is evaluated.
  struct Place {
    Level* level = nullptr;
    ScopeId scope = 0;
    Level* sublink = nullptr;  ///< whose columns a `PARAM` stands for
  };

  ScopeId add_scope(std::vector<ScopeId> parents, bool implied = false);
  VariableId add_variable(Variable variable);
  VariableId add_output(ScopeId scope, Comparison comparison, std::vector<Origin> origins);

  Level& add_query(const Node& query, Level* outer, ScopeId parent, bool implied);
  bool add_branches(const Node& operation, Level& level);
  void add_from(const Node& item, const Place& place);
  void add_join(const Node& join, const Place& place);
  void add_range(std::int64_t number, const Place& place);
  Level* add_cte(const Node& entry, const Place& place);
  const std::vector<Origin>& output(Level& level, std::int64_t number);
  void read_outputs(Level& level);
  std::optional<VariableId> column(Level& level, const Node& var);
  std::optional<VariableId> table_column(OccurrenceId occurrence, std::int64_t number, const Comparison& comparison);

  /// Notes the equalities that hold where `condition` is true.
  void add_condition(const Node& condition, const Place& place);
  void add_equality(const Node& test, const Place& place);
  /// Reads an expression, and gives its value if that can take part in an equality.
  std::optional<VariableId> value(const Node& expression, const Place& place);
  /// Notes the columns, subqueries and functions that a node's children use.
  void read(const Node& node, const Place& place);
  std::optional<VariableId> cast(const Node& argument, const Comparison& to, const Place& place);
  std::optional<VariableId> element(const Node& array, const Place& place);
  std::optional<VariableId> concatenation(const std::vector<const Node*>& parts, const Place& place);
  std::optional<VariableId> coalesce(const Node& expression, const Place& place);
  std::optional<VariableId> sublink(const Node& link, const Place& place, bool must_hold);
  bool is_never_null(std::optional<VariableId> id, ScopeId scope) const;

  Catalogue& catalogue_;
  JoinGraph graph_;
  std::deque<Level> levels_;
};

}  // namespace freshet::derive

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

  JoinGraph build(const TreeNode& query, std::size_t key_size) &&;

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
    const TreeNode* query = nullptr;
    Level* outer = nullptr;
    ScopeId result = 0;  ///< of its output rows
    ScopeId rows = 0;    ///< of its FROM clause, which may be empty where an aggregate still gives a row
    std::map<std::int64_t, Range> ranges = {};
    std::vector<Level*> branches = {};  ///< of a set operation
    std::map<std::int64_t, std::vector<ValueOrigin>> outputs = {};
  };

  /// Where an expression is evaluated.
  struct Place {
    Level* level = nullptr;
    ScopeId scope = 0;
    Level* sublink = nullptr;  ///< whose columns a `PARAM` stands for
  };

  ScopeId add_scope(std::vector<ScopeId> parents, bool implied = false);
  VariableId add_variable(Variable variable);
  VariableId add_output(ScopeId scope, ValueComparison comparison, std::vector<ValueOrigin> origins);

  Level& add_query(const TreeNode& query, Level* outer, ScopeId parent, bool implied);
  bool add_branches(const TreeNode& operation, Level& level);
  void add_from(const TreeNode& item, const Place& place);
  void add_join(const TreeNode& join, const Place& place);
  void add_range(std::int64_t number, const Place& place);
  Level* add_cte(const TreeNode& entry, const Place& place);
  const std::vector<ValueOrigin>& output(Level& level, std::int64_t number);
  void read_outputs(Level& level);
  std::optional<VariableId> column(Level& level, const TreeNode& var);
  std::optional<VariableId> table_column(OccurrenceId occurrence, std::int64_t number,
                                         const ValueComparison& comparison);

  /// Notes the equalities that hold where `condition` is true.
  void add_condition(const TreeNode& condition, const Place& place);
  void add_equality(const TreeNode& test, const Place& place);
  /// Reads an expression, and gives its value if that can take part in an equality.
  std::optional<VariableId> value(const TreeNode& expression, const Place& place);
  /// Notes the columns, subqueries and functions that a node's children use.
  void read(const TreeNode& node, const Place& place);
  std::optional<VariableId> cast(const TreeNode& argument, const ValueComparison& to, const Place& place);
  std::optional<VariableId> element(const TreeNode& array, const Place& place);
  std::optional<VariableId> concatenation(const std::vector<const TreeNode*>& parts, const Place& place);
  std::optional<VariableId> coalesce(const TreeNode& expression, const Place& place);
  std::optional<VariableId> sublink(const TreeNode& link, const Place& place, bool must_hold);
  bool is_never_null(std::optional<VariableId> id, ScopeId scope) const;

  Catalogue& catalogue_;
  JoinGraph graph_;
  std::deque<Level> levels_;
};

}  // namespace freshet::derive

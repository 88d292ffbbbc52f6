#include "feeder/capture/derive/join_graph.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/runtime/error.h"
#include "feeder/capture/derive/graph_builder.h"

namespace freshet::derive {
namespace {

constexpr std::size_t kMaxSubqueries = 1000;
constexpr Oid kFirstUserOid = 16384;

// PostgreSQL's `RTEKind`, `JoinType` and `SetOperation`.
enum class RangeKind { relation = 0, subquery = 1, join = 2, function = 3, cte = 6, group = 9 };
enum class JoinType { inner = 0, left = 1, full = 2, right = 3 };
constexpr std::int64_t kUnion = 1;

RangeKind kind_of(const TreeNode& entry) {
  return static_cast<RangeKind>(entry["rtekind"].integer());
}

bool lists(const TreeNode& clauses, const TreeNode& target) {
  return std::ranges::any_of(clauses.children, [&](const TreeNode& clause) {
    return clause["tleSortGroupRef"].integer() == target["ressortgroupref"].integer();
  });
}

bool has_limit(const TreeNode& query) {
  return !query["limitCount"].empty() || !query["limitOffset"].empty();
}

/// Whether input rows bear only on the output rows that have their own value of `target`.
bool is_transparent(const TreeNode& query, const TreeNode& target) {
  if (has_limit(query) || !query["groupingSets"].empty()) return false;
  if (query["hasDistinctOn"].boolean() && !lists(query["distinctClause"], target)) return false;
  return std::ranges::all_of(query["windowClause"].children,
                             [&](const TreeNode& window) { return lists(window["partitionClause"], target); });
}

void collect_columns(const TreeNode& expression, std::vector<std::int64_t>& numbers) {
  if (expression.is("VAR") && !expression.children.empty()) numbers.push_back(expression["varattno"].integer());
  for (const TreeNode& child : expression.children) collect_columns(child, numbers);
}

}  // namespace

JoinGraph build_join_graph(Catalogue& catalogue, const TreeNode& query, std::size_t key_size) {
  return GraphBuilder(catalogue).build(query, key_size);
}

JoinGraph GraphBuilder::build(const TreeNode& query, std::size_t key_size) && {
  Level& top = add_query(query, nullptr, add_scope({}), true);
  read_outputs(top);
  for (std::size_t i = 0; i < key_size; ++i) {
    const std::optional<VariableId> part = output(top, static_cast<std::int64_t>(i) + 2).front().value;
    graph_.key.push_back(part ? *part : add_variable({}));
  }
  return std::move(graph_);
}

ScopeId GraphBuilder::add_scope(std::vector<ScopeId> parents, bool implied) {
  graph_.scopes.push_back({std::move(parents), implied});
  return graph_.scopes.size() - 1;
}

VariableId GraphBuilder::add_variable(Variable variable) {
  graph_.variables.push_back(std::move(variable));
  return graph_.variables.size() - 1;
}

VariableId GraphBuilder::add_output(ScopeId scope, ValueComparison comparison, std::vector<ValueOrigin> origins) {
  return add_variable({.scope = scope, .comparison = comparison, .origins = std::move(origins)});
}

GraphBuilder::Level& GraphBuilder::add_query(const TreeNode& query, Level* outer, ScopeId parent, bool implied) {
  if (levels_.size() == kMaxSubqueries) {
    throw UsageError(fmt::format("`source` has over {} subqueries, counting each use of a view or CTE; simplify it",
                                 kMaxSubqueries));
  }
  const ScopeId result = add_scope({parent}, implied);
  const bool aggregates = query["hasAggs"].boolean() || !query["havingQual"].empty();
  const bool has_row_for_none = !query["groupingSets"].empty() || (aggregates && query["groupClause"].empty());
  Level& level = levels_.emplace_back(Level{&query, outer, result, has_row_for_none ? add_scope({result}) : result});
  for (const char* const bound : {"limitCount", "limitOffset"}) value(query[bound], {&level, parent});

  if (!query["setOperations"].empty()) {
    // Rows that are compared or sorted are read whole.
    if (add_branches(query["setOperations"], level) || !query["sortClause"].empty()) read_outputs(level);
    return level;
  }
  add_from(query["jointree"], {&level, level.rows});
  for (const char* const clause : {"havingQual", "windowClause"}) value(query[clause], {&level, result});
  for (const TreeNode& target : query["targetList"].children) {
    // These decide which rows there are, and in which order, whether or not anything refers to them.
    if (query["hasTargetSRFs"].boolean() || target["ressortgroupref"].integer() != 0) {
      output(level, target["resno"].integer());
    }
  }
  return level;
}

/// Returns whether the operation compares rows, as all but UNION ALL do.
bool GraphBuilder::add_branches(const TreeNode& operation, Level& level) {
  if (operation.is("RANGETBLREF")) {
    const TreeNode& entry = (*level.query)["rtable"].nth(operation["rtindex"].integer());
    level.branches.push_back(&add_query(entry["subquery"], &level, level.result, false));
    return false;
  }
  const bool left = add_branches(operation["larg"], level);
  const bool right = add_branches(operation["rarg"], level);
  return left || right || operation["op"].integer() != kUnion || !operation["all"].boolean();
}

void GraphBuilder::add_from(const TreeNode& item, const Place& place) {
  if (item.is("RANGETBLREF")) {
    add_range(item["rtindex"].integer(), place);
  } else if (item.is("JOINEXPR")) {
    add_join(item, place);
  } else {
    for (const TreeNode& member : item["fromlist"].children) add_from(member, place);
    add_condition(item["quals"], place);
  }
}

void GraphBuilder::add_join(const TreeNode& join, const Place& place) {
  const auto type = static_cast<JoinType>(join["jointype"].integer());
  const auto side = [&](bool nullable) { return nullable ? add_scope({place.scope}) : place.scope; };
  const ScopeId left = side(type != JoinType::inner && type != JoinType::left);
  const ScopeId right = side(type != JoinType::inner && type != JoinType::right);
  add_from(join["larg"], {place.level, left});
  add_from(join["rarg"], {place.level, right});
  // The condition holds wherever both sides have a row.
  const ScopeId matched = type == JoinType::full ? add_scope({left, right}, true) : std::max(left, right);
  add_condition(join["quals"], {place.level, matched});
}

void GraphBuilder::add_range(std::int64_t number, const Place& place) {
  const TreeNode& entry = (*place.level->query)["rtable"].nth(number);
  Range& range = place.level->ranges[number] = {place.scope};
  if (kind_of(entry) == RangeKind::subquery) {
    range.subquery = &add_query(entry["subquery"], place.level, place.scope, true);
    return;
  }
  if (kind_of(entry) == RangeKind::cte) {
    range.subquery = add_cte(entry, place);
    return;
  }
  if (kind_of(entry) == RangeKind::function) {
    const std::vector<TreeNode>& functions = entry["functions"].children;
    const bool column_each = std::ranges::all_of(
        functions, [](const TreeNode& function) { return function["funccolcount"].integer() == 1; });
    for (std::int64_t i = 0; i < std::ssize(functions); ++i) {
      const std::optional<VariableId> result = value(functions[i]["funcexpr"], place);
      if (!column_each || !result || graph_.variables[*result].comparison.type == nullptr) continue;
      const ValueOrigin origin{add_scope({place.scope}), result, false};
      range.columns[i + 1] = add_output(place.scope, graph_.variables[*result].comparison, {origin});
    }
    return;
  }
  read(entry, place);
  if (kind_of(entry) != RangeKind::relation || entry["relid"].oid() < kFirstUserOid) return;
  const Relation& relation = catalogue_.relation(entry["relid"].oid());
  if (relation.query) {
    range.subquery = &add_query(*relation.query, nullptr, place.scope, true);
  } else {
    range.occurrence = graph_.occurrences.size();
    graph_.occurrences.push_back({.relation = &relation, .scope = place.scope});
  }
}

/// Null for a recursive CTE, whose rows cannot be traced: its tables are linked only by its references to outer
/// queries.
GraphBuilder::Level* GraphBuilder::add_cte(const TreeNode& entry, const Place& place) {
  if (entry["self_reference"].boolean()) return nullptr;
  Level* owner = place.level;
  for (std::int64_t up = entry["ctelevelsup"].integer(); up > 0; --up) owner = owner->outer;
  for (const TreeNode& cte : (*owner->query)["cteList"].children) {
    if (cte["ctename"].text != entry["ctename"].text) continue;
    Level& level = add_query(cte["ctequery"], owner, place.scope, true);
    if (!cte["cterecursive"].boolean()) return &level;
    read_outputs(level);
    return nullptr;
  }
  throw FormatError(fmt::format("PostgreSQL's tree of the query lacks the CTE {}", entry["ctename"].text));
}

const std::vector<ValueOrigin>& GraphBuilder::output(Level& level, std::int64_t number) {
  if (const auto known = level.outputs.find(number); known != level.outputs.end()) return known->second;
  const TreeNode& query = *level.query;
  std::vector<ValueOrigin> origins;
  for (Level* branch : level.branches) {
    const std::vector<ValueOrigin> inner = output(*branch, number);
    const auto typed = std::ranges::find_if(inner, [](const ValueOrigin& origin) { return origin.value.has_value(); });
    const ValueComparison comparison =
        typed == inner.end() ? ValueComparison() : graph_.variables[*typed->value].comparison;
    origins.push_back({branch->result, add_output(branch->result, comparison, inner), !has_limit(query)});
  }
  if (level.branches.empty()) {
    const TreeNode& target = query["targetList"].nth(number);
    origins.push_back({level.result, value(target["expr"], {&level, level.result}), is_transparent(query, target)});
  }
  return level.outputs[number] = std::move(origins);
}

void GraphBuilder::read_outputs(Level& level) {
  for (const TreeNode& target : (*level.query)["targetList"].children) output(level, target["resno"].integer());
}

/// The value of a `VAR` node that refers to `level`. Column 0 is the whole row.
std::optional<VariableId> GraphBuilder::column(Level& level, const TreeNode& var) {
  const std::int64_t number = var["varattno"].integer();
  const TreeNode& entry = (*level.query)["rtable"].nth(var["varno"].integer());
  Range& range = level.ranges[var["varno"].integer()];
  if (const auto known = range.columns.find(number); known != range.columns.end()) return known->second;
  const ValueComparison comparison = catalogue_.comparison(var["vartype"].oid(), var["varcollid"].oid());
  std::optional<VariableId> found;
  if (kind_of(entry) == RangeKind::join || kind_of(entry) == RangeKind::group) {
    const TreeNode& aliases = entry[kind_of(entry) == RangeKind::join ? "joinaliasvars" : "groupexprs"];
    found = value(number == 0 ? aliases : aliases.nth(number), {&level, level.rows});
  } else if (range.occurrence) {
    found = table_column(*range.occurrence, number, comparison);
  } else if (range.subquery == nullptr) {
    found = add_variable({range.scope, comparison});
  } else if (number == 0) {
    read_outputs(*range.subquery);
  } else {
    found = add_output(range.scope, comparison, output(*range.subquery, number));
  }
  return range.columns[number] = found;
}

std::optional<VariableId> GraphBuilder::table_column(OccurrenceId id, std::int64_t number,
                                                     const ValueComparison& comparison) {
  TableOccurrence& occurrence = graph_.occurrences[id];
  const auto found = occurrence.relation->attributes.find(number);
  if (found == occurrence.relation->attributes.end()) {  // the row, or a system column
    occurrence.whole_row = true;
    return std::nullopt;
  }
  const TableAttribute& attribute = found->second;
  if (!attribute.generated_by) {
    occurrence.columns.insert(attribute.name);
    return add_variable({occurrence.scope, comparison, &attribute, id});
  }
  std::vector<std::int64_t> inputs;
  collect_columns(*attribute.generated_by, inputs);
  for (const std::int64_t input : inputs) table_column(id, input, {});
  return add_variable({occurrence.scope, comparison});
}

}  // namespace freshet::derive

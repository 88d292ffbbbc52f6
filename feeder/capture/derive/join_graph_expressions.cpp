#include <algorithm>
#include <array>

#include "feeder/capture/derive/graph_builder.h"

namespace freshet::derive {
namespace {

// PostgreSQL's `SubLinkType`, and the oids of its own types and functions.
enum class SubLinkType { exists = 0, any = 2, scalar = 4, array = 6 };
constexpr Oid kBooleanType = 16;
constexpr Oid kTextType = 25;
constexpr Oid kUnnest = 2331;
constexpr std::array<Oid, 3> kConcatenations{1258, 2003, 2004};
constexpr std::array<Oid, 6> kIntegerCasts{313, 314, 480, 481, 714, 754};
/// Both forms of `array_agg` and of `string_agg`, `json_agg`, `jsonb_agg` and `xmlagg`.
constexpr std::array<Oid, 7> kListingAggregates{2335, 4053, 3538, 3545, 3175, 3267, 2901};
/// The `SQLValueFunctionOp`s up to this one tell the time, such as `current_date`.
constexpr std::int64_t kLastClockFunction = 8;

bool is_among(const auto& oids, const TreeNode& oid) {
  return std::ranges::count(oids, oid.oid()) > 0;
}

bool is_bool(const TreeNode& node, std::string_view operation) {
  return node.is("BOOLEXPR") && node["boolop"].is(operation);
}

bool is_within(const JoinGraph& graph, ScopeId inner, ScopeId outer) {
  return inner == outer || std::ranges::any_of(graph.scopes[inner].parents,
                                               [&](ScopeId parent) { return is_within(graph, parent, outer); });
}

}  // namespace

void GraphBuilder::add_condition(const TreeNode& condition, const Place& place) {
  if (is_bool(condition, "and")) {
    for (const TreeNode& conjunct : condition["args"].children) add_condition(conjunct, place);
  } else if ((condition.is("OPEXPR") && condition["args"].children.size() == 2) ||
             (condition.is("SCALARARRAYOPEXPR") && condition["useOr"].boolean())) {
    add_equality(condition, place);
  } else if (condition.is("SUBLINK")) {
    sublink(condition, place, true);
  } else {
    const bool negated = is_bool(condition, "not");
    const std::optional<VariableId> flag = value(negated ? condition["args"].nth(1) : condition, place);
    if (!flag) return;
    const VariableId truth =
        add_variable({.comparison = catalogue_.comparison(kBooleanType, 0), .literal = negated ? "false" : "true"});
    graph_.scopes[place.scope].equalities.emplace_back(*flag, truth);
  }
}

/// `test` is `a OP b`, or `a OP any(b)`.
void GraphBuilder::add_equality(const TreeNode& test, const Place& place) {
  graph_.functions.insert(test["opfuncid"].oid());
  const TreeNode& operands = test["args"];
  const std::optional<VariableId> left = value(operands.nth(1), place);
  const std::optional<VariableId> right =
      test.is("OPEXPR") ? value(operands.nth(2), place) : element(operands.nth(2), place);
  if (!left || !right) return;
  const ValueComparison comparison = graph_.variables[*left].comparison;
  if (comparison != graph_.variables[*right].comparison || !catalogue_.is_equality(test["opno"].oid(), comparison)) {
    return;
  }
  if (comparison != catalogue_.comparison(comparison.type->oid, test["inputcollid"].oid())) return;
  graph_.scopes[place.scope].equalities.emplace_back(*left, *right);
}

std::optional<VariableId> GraphBuilder::value(const TreeNode& expression, const Place& place) {
  if (expression.children.empty()) return std::nullopt;
  const auto comparison = [&](const char* type, const char* collation) {
    return catalogue_.comparison(expression[type].oid(), expression[collation].oid());
  };
  if (expression.is("VAR")) {
    Level* level = place.level;
    for (std::int64_t up = expression["varlevelsup"].integer(); up > 0; --up) level = level->outer;
    return column(*level, expression);
  }
  if (expression.is("CONST")) {
    std::optional<std::string> literal = catalogue_.literal(expression);
    if (!literal) return std::nullopt;
    return add_variable({.comparison = comparison("consttype", "constcollid"), .literal = std::move(literal)});
  }
  if (expression.is("PARAM") && place.sublink != nullptr) {
    const std::vector<ValueOrigin>& origins = output(*place.sublink, expression["paramid"].integer());
    return add_output(place.sublink->result, comparison("paramtype", "paramcollid"), origins);
  }
  if (expression.is("SUBLINK")) return sublink(expression, place, false);
  // Before version 15, PostgreSQL writes this node and the array's under shorter names.
  const bool is_coalesce = expression.is("COALESCEEXPR");
  if (is_coalesce && expression["args"].children.size() == 2) return coalesce(expression, place);
  if (expression.is("RELABELTYPE") || expression.is("COERCETODOMAIN")) {
    return cast(expression["arg"], comparison("resulttype", "resultcollid"), place);
  }
  if (expression.is("FUNCEXPR") && is_among(kIntegerCasts, expression["funcid"])) {
    return value(expression["args"].nth(1), place);
  }
  if (expression.is("FUNCEXPR") && expression["funcid"].oid() == kUnnest) {
    return element(expression["args"].nth(1), place);
  }
  if (expression.is("COERCEVIAIO") && expression["resulttype"].oid() == kTextType) {
    return concatenation({&expression["arg"]}, place);
  }
  if (expression.is("OPEXPR") && is_among(kConcatenations, expression["opfuncid"])) {
    return concatenation({&expression["args"].nth(1), &expression["args"].nth(2)}, place);
  }
  graph_.reads_clock |= expression.is("SQLVALUEFUNCTION") && expression["op"].integer() <= kLastClockFunction;
  graph_.leaves_order_open |= expression.is("AGGREF") && is_among(kListingAggregates, expression["aggfnoid"]) &&
                              expression["aggorder"].empty() && expression["aggdistinct"].empty();
  read(expression, place);
  return std::nullopt;
}

void GraphBuilder::read(const TreeNode& node, const Place& place) {
  for (const TreeNode& child : node.children) {
    const std::string& name = child.field;
    if (name == "funcid" || name == "opfuncid" || name == "aggfnoid" || name == "winfnoid") {
      graph_.functions.insert(child.oid());
    }
    value(child, place);
  }
}

/// A cast that leaves the bytes alone. It may still change what is equal, as from `citext` to `text`.
std::optional<VariableId> GraphBuilder::cast(const TreeNode& argument, const ValueComparison& to, const Place& place) {
  const std::optional<VariableId> from = value(argument, place);
  return from && graph_.variables[*from].comparison == to ? from : std::nullopt;
}

std::optional<VariableId> GraphBuilder::element(const TreeNode& array, const Place& place) {
  if (array.is("ARRAYEXPR") && array["elements"].children.size() == 1 && !array["multidims"].boolean()) {
    return value(array["elements"].nth(1), place);
  }
  const bool relabelled = array.is("ARRAYCOERCEEXPR") && array["elemexpr"].is("RELABELTYPE");
  const TreeNode& plain = relabelled ? array["arg"] : array;
  const std::optional<VariableId> whole = value(plain, place);
  if (!whole || !plain.is("VAR") || catalogue_.type(plain["vartype"].oid()).element == 0) return std::nullopt;
  const ValueComparison comparison =
      catalogue_.comparison(catalogue_.type(plain["vartype"].oid()).element, plain["varcollid"].oid());
  if (relabelled && comparison != catalogue_.comparison(array["elemexpr"]["resulttype"].oid(), 0)) return std::nullopt;
  return add_variable({.comparison = comparison, .element_of = whole});
}

std::optional<VariableId> GraphBuilder::concatenation(const std::vector<const TreeNode*>& parts, const Place& place) {
  Variable text{.comparison = catalogue_.comparison(kTextType, 0)};
  for (const TreeNode* part : parts) {
    const std::optional<VariableId> id = value(*part, place);
    const ValueComparison comparison = id ? graph_.variables[*id].comparison : ValueComparison();
    if (comparison.is_exact() && (comparison.is_integer() || comparison.is_text() || comparison.is_uuid())) {
      text.concatenation.push_back(*id);
    }
  }
  if (text.concatenation.size() < parts.size()) return std::nullopt;
  return add_variable(std::move(text));
}

/// Of the two columns by which a full join matches its sides, it is that of whichever side has a row.
std::optional<VariableId> GraphBuilder::coalesce(const TreeNode& expression, const Place& place) {
  const std::optional<VariableId> first = value(expression["args"].nth(1), place);
  const std::optional<VariableId> second = value(expression["args"].nth(2), place);
  if (!first || !second) return std::nullopt;
  for (const JoinScope& matched : graph_.scopes) {
    if (matched.parents.size() != 2) continue;
    for (const auto& [a, b] : matched.equalities) {
      if (std::minmax(a, b) != std::minmax(*first, *second)) continue;
      for (const auto& [left, right] : {std::pair(a, b), std::pair(b, a)}) {
        if (!is_within(graph_, graph_.variables[left].scope, matched.parents[0])) continue;
        if (!is_within(graph_, graph_.variables[right].scope, matched.parents[1])) continue;
        return add_output(graph_.scopes[matched.parents[0]].parents.front(), graph_.variables[a].comparison,
                          {{matched.parents[0], left}, {matched.parents[1], right}});
      }
    }
  }
  return std::nullopt;
}

/// `must_hold` says that it is a condition whose falseness and nullness both drop the row.
std::optional<VariableId> GraphBuilder::sublink(const TreeNode& link, const Place& place, bool must_hold) {
  const auto type = static_cast<SubLinkType>(link["subLinkType"].integer());
  const bool has_row = must_hold && (type == SubLinkType::exists || type == SubLinkType::any);
  const ScopeId scope = add_scope({place.scope}, has_row);
  Level& level = add_query(link["subselect"], place.level, scope, true);
  if (type == SubLinkType::exists) return std::nullopt;
  read_outputs(level);
  graph_.leaves_order_open |= type == SubLinkType::array && link["subselect"]["sortClause"].empty();
  if (type == SubLinkType::scalar) {
    // Any of its rows decides whether there is a value at all.
    std::vector<ValueOrigin> origins = output(level, 1);
    for (ValueOrigin& origin : origins) origin.transparent = false;
    if (origins.size() > 1 || !origins.front().value) return std::nullopt;
    const ValueComparison comparison = graph_.variables[*origins.front().value].comparison;
    return add_output(scope, comparison, std::move(origins));
  }
  // Only the rows that match bear on `x in (…)`, unless a null on either side can turn its false into a null.
  const TreeNode& test = link["testexpr"];
  const Place tested{place.level, scope, &level};
  const auto never_null = [&](const TreeNode& operand) {
    return (operand.is("VAR") || operand.is("PARAM")) && is_never_null(value(operand, tested), level.result);
  };
  if (type == SubLinkType::any &&
      (must_hold || (test.is("OPEXPR") && std::ranges::all_of(test["args"].children, never_null)))) {
    add_condition(test, tested);
  } else {
    value(test, {place.level, place.scope, &level});
  }
  return std::nullopt;
}

/// In the rows of `scope`.
bool GraphBuilder::is_never_null(std::optional<VariableId> id, ScopeId scope) const {
  if (!id) return false;
  const Variable& variable = graph_.variables[*id];
  if (!is_within(graph_, scope, variable.scope)) return false;
  if (variable.attribute != nullptr) return variable.attribute->not_null;
  return !variable.origins.empty() && std::ranges::all_of(variable.origins, [&](const ValueOrigin& origin) {
    return origin.transparent && is_never_null(origin.value, origin.branch);
  });
}

}  // namespace freshet::derive

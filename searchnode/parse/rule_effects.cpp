#include "searchnode/parse/rule_effects.h"

#include <algorithm>
#include <utility>

#include "searchnode/parse/language/conditions.h"
#include "searchnode/parse/language/filter_parser.h"
#include "searchnode/parse/language/ordering.h"
#include "searchnode/query/query_error.h"
#include "searchnode/rewrite/rules.h"

namespace freshet::parse {
namespace {

Boost boost_of(Boost::Op op, Boost left, Boost right) {
  Boost boost{.op = op};
  boost.operands.push_back(std::move(left));
  boost.operands.push_back(std::move(right));
  return boost;
}

/// Each factor counts as 1 where it is null and as 0 where it is negative, as it would alone. The tree is balanced,
/// since its depth is limited between nodes.
Boost product_of(std::span<Boost> factors) {
  if (factors.size() == 1) {
    return boost_of(Boost::Op::greatest, boost_of(Boost::Op::coalesce, std::move(factors[0]), {.number = 1}),
                    {.number = 0});
  }
  const std::size_t half = factors.size() / 2;
  return boost_of(Boost::Op::multiply, product_of(factors.first(half)), product_of(factors.subspan(half)));
}

void add_rule_boosts(const ScopedCollection& scoped, std::optional<WallTime>& time, SearchSpec& spec) {
  std::vector<Boost> factors;
  for (FiredRule& fired : spec.rules) {
    if (fired.rule->boost.empty()) continue;
    const expression::Formula formula = expression::parse_boost(fired.rule->boost, FieldNames(scoped.collection()));
    fired.boosts = is_visible(formula, scoped.names());  // or scores would give a hidden field away
    if (!fired.boosts) continue;
    if (!time && reads_clock(formula)) time = scoped.now();
    factors.push_back(bind_boost(formula, time.value_or(WallTime{})));
  }
  if (factors.empty()) return;
  if (spec.query.boost) factors.push_back(std::move(*spec.query.boost));
  spec.query.boost = factors.size() == 1 ? std::move(factors.front()) : product_of(factors);
}

}  // namespace

void fire_rules(const ScopedCollection& scoped, std::span<const std::string_view> contexts, SearchSpec& spec) {
  if (contexts.size() > kMaxRuleContexts) {
    throw QueryError("a search may have " + std::to_string(kMaxRuleContexts) + " rule contexts");
  }
  if (scoped.rules() == nullptr) return;
  Filter hidden{.kind = Filter::Kind::in, .field = {FieldRef::kKey}};
  for (rewrite::RulePtr& rule : scoped.rules()->firing(spec.text, contexts, scoped.now())) {
    hidden.values.insert(hidden.values.end(), rule->hide.begin(), rule->hide.end());
    Filter filter;
    if (!rule->filter.empty()) {
      // As a key's own filter, it may name fields that the scope hides.
      const FieldNames all(scoped.collection());
      filter = parse_filter(rule->filter, {.names = all, .now = scoped.now()});
      spec.query.filter = conjunction(std::move(spec.query.filter), filter);
    }
    spec.rules.push_back({std::move(rule), std::move(filter)});
  }
  if (!hidden.values.empty()) {
    spec.query.filter = conjunction(std::move(spec.query.filter), negation(std::move(hidden)));
  }
}

void rank_by_rules(const ScopedCollection& scoped, std::optional<WallTime>& boost_time, SearchSpec& spec) {
  add_rule_boosts(scoped, boost_time, spec);
  ColumnQuery& query = spec.query;
  if (query.sort.front().by != SortKey::By::score || !query.sort.front().descending) return;
  for (const FiredRule& fired : spec.rules) {
    for (const Key& key : fired.rule->pin) {
      if (query.pins.size() == kMaxPins) return;
      if (std::ranges::count(query.pins, key) == 0) query.pins.push_back(key);
    }
  }
}

}  // namespace freshet::parse

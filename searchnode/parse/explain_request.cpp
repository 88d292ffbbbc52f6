#include "searchnode/parse/explain_request.h"

#include <algorithm>
#include <utility>

#include "searchnode/parse/language/conditions.h"
#include "searchnode/parse/language/filter_parser.h"
#include "searchnode/parse/language/ordering.h"
#include "searchnode/rewrite/rules.h"

namespace freshet::parse {
namespace {

bool says_something(std::string_view text) {
  return text.find_first_not_of(" \t\r\n") != std::string_view::npos;
}

void add_reason(WhyNot& why_not, WhyNot::Reason reason, Filter condition) {
  why_not.reasons.push_back(std::move(reason));
  why_not.probe.conditions.push_back(std::move(condition));
}

/// The scope's own filter is none of the conditions: to a request, a document that fails it does not exist.
void add_conditions(const ScopedCollection& scoped, const Parameters& parameters, const Bindings& bindings,
                    const SearchSpec& spec, WhyNot& why_not) {
  for (const std::string_view parameter : {"filter", "refine"}) {
    for (const std::string_view text : parameters.texts(parameter)) {
      if (!says_something(text)) continue;
      for (Conjunct& part : parse_conjuncts(text, bindings)) {
        add_reason(why_not, {parameter, std::string(part.text)}, std::move(part.filter));
      }
    }
  }
  if (spec.query.now) add_reason(why_not, {"expired"}, unexpired(scoped.collection(), *spec.query.now));
  if (spec.like) add_reason(why_not, {"like"}, negation(has_key(*spec.like)));
}

/// A rule's text can name documents and values that a scope's filter hides, and fields that it hides.
bool may_quote_rules(const ScopedCollection& scoped) {
  return scoped.everything().filter.passes_all() && scoped.names().all().size() == scoped.collection().fields.size();
}

ExplainRequest::RuleNote note_on_rule(const FiredRule& fired, std::size_t place, const ColumnQuery& query) {
  const rewrite::Rule& rule = *fired.rule;
  ExplainRequest::RuleNote note{rule.id.empty() ? "#" + std::to_string(place + 1) : rule.id, fired.rule};
  for (const auto& [effect, applies] : {std::pair{"pin", !rule.pin.empty() && !query.pins.empty()},
                                        {"hide", !rule.hide.empty()},
                                        {"filter", !rule.filter.empty()},
                                        {"boost", fired.boosts},
                                        {"redirect", !rule.redirect.empty()},
                                        {"data", rule.data != nullptr}}) {
    if (applies) note.effects.emplace_back(effect);
  }
  return note;
}

void add_rule_reasons(const FiredRule& fired, const std::string& name, bool quotes, WhyNot& why_not) {
  const rewrite::Rule& rule = *fired.rule;
  if (why_not.key && std::ranges::count(rule.hide, *why_not.key) > 0) {
    add_reason(why_not, {"rule", "", name, "hide"}, negation(has_key(*why_not.key)));
  }
  if (!rule.filter.empty()) add_reason(why_not, {"rule", quotes ? rule.filter : "", name, "filter"}, fired.filter);
}

}  // namespace

ExplainRequest read_explain(const ScopedCollection& scoped, const Parameters& parameters, const Bindings& bindings,
                            std::string_view boost, SearchSpec& spec) {
  const bool explains_hits = parameters.flag("explain").value_or(false);
  const std::optional<std::string_view> id = parameters.filled("why_not");
  ExplainRequest request;
  if (!explains_hits && !id) return request;
  spec.wants_notes = true;
  Probe probe;
  if (spec.query.boost) {
    request.factors.push_back({std::string(boost)});
    probe.boosts.push_back(*spec.query.boost);
  }
  if (id) {
    request.why_not = WhyNot{std::string(*id), key_from_id(scoped.collection().key, *id), probe};
    add_conditions(scoped, parameters, bindings, spec, *request.why_not);
  }
  if (explains_hits) spec.query.probe = std::move(probe);
  return request;
}

void explain_rules(const ScopedCollection& scoped, WallTime boost_time, SearchSpec& spec, ExplainRequest& request) {
  if (!spec.wants_notes) return;
  ColumnQuery& query = spec.query;
  const auto probe_for = [&](const Boost& boost) {
    if (query.probe) query.probe->boosts.push_back(boost);
    if (request.why_not) request.why_not->probe.boosts.push_back(boost);
  };
  const bool quotes = may_quote_rules(scoped);
  for (const FiredRule& fired : spec.rules) {
    const std::string& name = request.rules.emplace_back(note_on_rule(fired, request.rules.size(), query)).name;
    if (request.why_not) add_rule_reasons(fired, name, quotes, *request.why_not);
    if (fired.boosts) {
      request.factors.push_back({quotes ? fired.rule->boost : "", name});
      probe_for(bind_boost(expression::parse_boost(fired.rule->boost, FieldNames(scoped.collection())), boost_time));
    }
    // The query's pins are the rules' in this order, without repeats.
    for (const Key& key : fired.rule->pin) {
      const std::size_t place = request.pins.size();
      if (place < query.pins.size() && query.pins[place] == key) request.pins.push_back({key, name});
    }
  }
  if (request.factors.size() > 1) probe_for(*query.boost);
}

}  // namespace freshet::parse

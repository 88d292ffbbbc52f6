#include "searchnode/parse/explain_request.h"

#include <utility>

#include "searchnode/parse/language/conditions.h"
#include "searchnode/parse/language/filter_parser.h"

namespace freshet::parse {
namespace {

bool says_something(std::string_view text) {
  return text.find_first_not_of(" \t\r\n") != std::string_view::npos;
}

/// The scope's own filter is none of the conditions: to a request, a document that fails it does not exist.
void add_conditions(const ScopedCollection& scoped, const Parameters& parameters, const Bindings& bindings,
                    const SearchSpec& spec, WhyNot& why_not) {
  const auto add = [&](WhyNot::Reason reason, Filter condition) {
    why_not.reasons.push_back(std::move(reason));
    why_not.probe.conditions.push_back(std::move(condition));
  };
  for (const std::string_view parameter : {"filter", "refine"}) {
    for (const std::string_view text : parameters.texts(parameter)) {
      if (!says_something(text)) continue;
      for (Conjunct& part : parse_conjuncts(text, bindings)) {
        add({parameter, "condition", std::string(part.text)}, std::move(part.filter));
      }
    }
  }
  if (spec.query.now) add({"expired"}, unexpired(scoped.collection(), *spec.query.now));
  if (spec.like) add({"like"}, negation(has_key(*spec.like)));
}

}  // namespace

ExplainRequest read_explain(const ScopedCollection& scoped, const Parameters& parameters, const Bindings& bindings,
                            SearchSpec& spec) {
  const bool explains_hits = parameters.flag("explain").value_or(false);
  const std::optional<std::string_view> id = parameters.filled("why_not");
  ExplainRequest request;
  if (!explains_hits && !id) return request;
  spec.wants_notes = true;
  Probe probe;
  if (spec.query.boost) {
    const std::string_view own = parameters.text("boost").value_or("");
    request.boost = says_something(own) ? own : std::string_view(scoped.collection().boost);
    probe.boosts.push_back(*spec.query.boost);
  }
  if (id) {
    request.why_not = WhyNot{std::string(*id), key_from_id(scoped.collection().key, *id), probe};
    add_conditions(scoped, parameters, bindings, spec, *request.why_not);
  }
  if (explains_hits) spec.query.probe = std::move(probe);
  return request;
}

}  // namespace freshet::parse

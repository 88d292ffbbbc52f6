#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "searchnode/parse/parameters.h"
#include "searchnode/parse/scoped_collection.h"
#include "searchnode/parse/search_spec.h"

namespace freshet::parse {

/// A document of which `why_not` asks what keeps it out of the hits.
struct WhyNot {
  /// What to say if the document fails a condition.
  struct Reason {
    std::string_view type;
    std::string condition = {};
    std::string rule = {};
    std::string_view effect = {};  ///< of that rule
  };

  std::string id;
  std::optional<Key> key;            ///< empty if no document can have that id
  Probe probe = {};                  ///< without its text
  std::vector<Reason> reasons = {};  ///< one for each of the probe's conditions
};

struct ExplainRequest {
  struct Factor {
    std::string expression;  ///< as it was written; empty where the scope may not see it
    std::string rule = {};   ///< empty for the request's or the collection's boost
  };
  struct RuleNote {
    std::string name;
    std::shared_ptr<const rewrite::Rule> rule;
    std::vector<std::string_view> effects = {};  ///< those that it has on this search
  };
  struct Pin {
    Key key;
    std::string rule;
  };

  /// One for each of the probe's boosts. If there are several, the probe ends with their product.
  std::vector<Factor> factors;
  std::vector<RuleNote> rules;  ///< those that fired
  std::vector<Pin> pins;        ///< as in the query
  std::optional<WhyNot> why_not;
};

/// Reads `explain` and `why_not`, and adds to `spec` what they need. Its filters have been read from the same
/// parameters, and its boost from the text `boost`; rules have not ranked it yet.
ExplainRequest read_explain(const ScopedCollection& scoped, const Parameters& parameters, const Bindings& bindings,
                            std::string_view boost, SearchSpec& spec);

/// Adds what the rules have done, once they have ranked it.
void explain_rules(const ScopedCollection& scoped, WallTime boost_time, SearchSpec& spec, ExplainRequest& request);

}  // namespace freshet::parse

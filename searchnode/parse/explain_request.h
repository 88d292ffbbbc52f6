#pragma once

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
    std::string_view member = {};  ///< the name under which `text` is given, unless this is empty
    std::string text = {};
  };

  std::string id;
  std::optional<Key> key;            ///< empty if no document can have that id
  Probe probe = {};                  ///< without its text
  std::vector<Reason> reasons = {};  ///< one for each of the probe's conditions
};

struct ExplainRequest {
  std::string boost;  ///< as it was written
  std::optional<WhyNot> why_not;
};

/// Reads `explain` and `why_not`, once the rest of `spec` has been read from the same parameters, and adds to `spec`
/// what they need.
ExplainRequest read_explain(const ScopedCollection& scoped, const Parameters& parameters, const Bindings& bindings,
                            SearchSpec& spec);

}  // namespace freshet::parse

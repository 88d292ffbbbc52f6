#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "searchnode/query/text_plan.h"

namespace freshet::rewrite {

/// Where one of a plan's alternatives came from.
struct AlternativeNote {
  TextPlan::Alternative alternative;
  std::string_view via;  ///< a name that answers show, such as `synonym`
  double weight = 1;     ///< of that way to match, where the word as it was typed has 1
  double field_weight = 1;
};

/// What one of a plan's clauses stands for.
struct ClauseNote {
  std::string words = {};  ///< as they were typed
  double idf = 0;          ///< 0 for a bonus
  double weight = 0;       ///< what the words count for in this query
  std::vector<AlternativeNote> alternatives = {};
};

/// One for each of a plan's clauses.
using PlanNotes = std::vector<ClauseNote>;

}  // namespace freshet::rewrite

#pragma once

#include <span>
#include <vector>

#include "searchnode/query/plan/readings.h"

// What is done about units that find nothing as they were typed. Each function leaves the units alone while it has
// left a question in `knowledge`, and returns whether it changed them.
namespace freshet::plan {

/// Cuts each run of characters at the pairs that no document has.
bool loosen_units(std::vector<Unit>& units, Knowledge& knowledge);

/// Gives words their near spellings, or cuts them in two. `readings` are those of `units`.
bool correct_units(std::vector<Unit>& units, std::span<const Reading> readings, TypoMode typos, Knowledge& knowledge);

}  // namespace freshet::plan

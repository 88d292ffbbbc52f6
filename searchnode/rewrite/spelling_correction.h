#pragma once

#include <span>
#include <vector>

#include "searchnode/rewrite/expansions.h"
#include "searchnode/rewrite/interpretation.h"

// What is done about units that find nothing as they were typed. Each function leaves the units alone while it has
// left a request in `stats`, and returns whether it changed them.
namespace freshet::rewrite {

/// Cuts each run of characters at the pairs that no document has.
bool loosen_units(std::vector<Unit>& units, TermStatsCache& stats);

/// Gives words their near spellings, or cuts them in two. With `match=any`, a very rare word also gets its much
/// commoner spellings. `expansions` are those of `units`.
bool correct_units(std::vector<Unit>& units, std::span<const Expansion> expansions, TypoMode typos, WordMatch match,
                   TermStatsCache& stats);

/// What each corrected word is most likely to have meant.
std::vector<Interpretation::Change> corrections_of(std::span<const Unit> units, std::string_view q);

}  // namespace freshet::rewrite

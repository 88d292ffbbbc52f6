#pragma once

#include <span>

#include "searchnode/query/text_plan.h"
#include "searchnode/rewrite/expansions.h"

namespace freshet::rewrite {

/// A clause for each unit, weighted by its idf, and a bonus for each two neighbours. `stats` has no request
/// left.
TextPlan write_clauses(const Collection& collection, std::span<const Unit> units, std::span<const Expansion> expansions,
                       WordMatch match, const TermStatsCache& stats);

}  // namespace freshet::rewrite

#pragma once

#include <span>

#include "searchnode/query/execute/text_plan.h"
#include "searchnode/query/plan/readings.h"

namespace freshet::plan {

/// A clause for each unit, weighted by its rarity, and a bonus for each two neighbours. `knowledge` has no question
/// left.
TextPlan write_clauses(const Collection& collection, std::span<const Unit> units, std::span<const Reading> readings,
                       WordMatch match, const Knowledge& knowledge);

}  // namespace freshet::plan

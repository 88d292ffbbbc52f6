#pragma once

#include <span>
#include <vector>

#include "searchnode/query/text_plan.h"
#include "searchnode/rewrite/expansions.h"

namespace freshet::rewrite {

// For both, `stats` has no request left.

std::vector<double> unit_idfs(std::span<const Unit> units, std::span<const Expansion> expansions,
                              const TermStatsCache& stats);

/// A clause for each unit, weighted by its idf, and a bonus for each two neighbours. `dropped` units are optional.
TextPlan write_clauses(const SearchedFields& fields, std::span<const Unit> units, std::span<const Expansion> expansions,
                       WordMatch match, std::span<const std::size_t> dropped, const TermStatsCache& stats);

}  // namespace freshet::rewrite

#pragma once

#include <span>
#include <vector>

#include "searchnode/query/text_plan.h"
#include "searchnode/rewrite/expansions.h"
#include "searchnode/rewrite/plan_notes.h"

namespace freshet::rewrite {

// For all of these, `stats` has no request left.

std::vector<double> unit_idfs(std::span<const Unit> units, std::span<const Expansion> expansions,
                              const TermStatsCache& stats);

/// A clause for each unit, weighted by its idf, and a bonus for each two neighbours. `dropped` units are optional.
TextPlan write_clauses(const SearchedFields& fields, std::span<const Unit> units, std::span<const Expansion> expansions,
                       WordMatch match, std::span<const std::size_t> dropped, const TermStatsCache& stats);
/// The notes on that plan. `q` is what the units were read from.
PlanNotes note_clauses(const SearchedFields& fields, std::span<const Unit> units, std::span<const Expansion> expansions,
                       const TermStatsCache& stats, std::string_view q);

}  // namespace freshet::rewrite

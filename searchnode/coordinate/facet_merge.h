#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "searchnode/coordinate/merged_groups.h"

namespace freshet::coordinate {

/// Gives each facet, in `also`, the values that refines have ticked in it. They are listed whatever their count.
std::vector<FacetQuery> with_ticked_values(std::vector<FacetQuery> facets, const std::vector<Refine>& refines);

/// What columns must count so that `merge_facets` is exact. Several columns give all their buckets, unless
/// `bound_facets` follows, since a value that leads in none may lead in the sum. After `facets` comes one for each
/// refined member of a `members` facet, because that member alone ignores its refine.
std::vector<FacetQuery> facets_to_ask(std::vector<FacetQuery> facets, const std::vector<Refine>& refines,
                                      std::uint32_t columns);

/// One result for each of `facets`, from the replies to `asked`, whose buckets are moved out.
std::vector<FacetResult> merge_facets(const std::vector<FacetQuery>& facets, const ColumnQuery& asked,
                                      const MergedGroups& groups, std::span<TaskResult> replies,
                                      execute::Deadline& deadline);

}  // namespace freshet::coordinate

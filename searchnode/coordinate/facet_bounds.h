#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "searchnode/execute/deadline.h"
#include "searchnode/query/messages.h"

namespace freshet::coordinate {

/// Has several columns each give only their fullest buckets: some times as many as are wanted in the end, which is what
/// `wanted` would ask of a single column. Their counts must add up.
void bound_facets(std::vector<FacetQuery>& asked, const std::vector<FacetQuery>& wanted);

/// For replies to facets that were so bounded. Empty if they prove that no bucket which a column left out changes the
/// merged result. Otherwise the query to ask instead, in which the facets in doubt are whole.
std::optional<ColumnQuery> with_doubtful_facets_whole(const ColumnQuery& asked, std::span<const TaskResult> replies,
                                                      execute::Deadline& deadline);

}  // namespace freshet::coordinate

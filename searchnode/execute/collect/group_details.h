#pragma once

#include <span>

#include "searchnode/execute/collect/hit_order.h"
#include "searchnode/execute/deadline.h"

namespace freshet::execute {

/// Gives each hit the count, the best documents and the facets of its group. It searches once more, for the page's
/// groups alone, so its cost follows the page. `heads` are the hits' documents, and each hit has its `group`.
void add_group_details(const ReadView& view, const ColumnQuery& query, const HitOrder& order,
                       std::span<const Candidate> heads, std::span<Hit> hits, Deadline& deadline);

}  // namespace freshet::execute

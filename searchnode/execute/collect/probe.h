#pragma once

#include <vector>

#include "searchnode/execute/segment_query.h"

namespace freshet::execute {

/// What `query.probe` finds in a live document. Each of its parts is run as a query of its own, so the scores are those
/// of a search.
std::vector<Finding> run_probe(const index::ReadView& view, const ColumnQuery& query, index::DocAddress address,
                               Deadline& deadline);

}  // namespace freshet::execute

#pragma once

#include "searchnode/execute/deadline.h"
#include "searchnode/index/column_index.h"
#include "searchnode/query/column_query.h"
#include "searchnode/query/term_stats.h"

namespace freshet::execute {

/// Counts terms in those documents of one column that match the collection, filter, `now` and text of `scope`. Throws
/// `TextLimitError`, `DeadlineExceeded`, or `FormatError` if the request does not fit the collection.
TermStats collect_term_stats(const TermStatsRequest& stats_request, const index::ReadView& view,
                             const ColumnQuery& scope, Deadline deadline = {});

}  // namespace freshet::execute

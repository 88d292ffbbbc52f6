#pragma once

#include "searchnode/index/column_index.h"
#include "searchnode/index/lexicon.h"
#include "searchnode/query/column_query.h"
#include "searchnode/query/query_error.h"

namespace freshet::execute {

/// Answers on the calling thread. Throws `DeadlineExceeded` soon after the deadline.
ColumnResult search(const index::ReadView& view, const ColumnQuery& query, TimePoint deadline = TimePoint::max());

/// All documents that match the query's text, filter and expiry, for a `Lexicon` to count.
index::Selection select(const index::ReadView& view, const ColumnQuery& query, TimePoint deadline = TimePoint::max());

}  // namespace freshet::execute

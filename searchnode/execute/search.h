#pragma once

#include "searchnode/execute/deadline.h"
#include "searchnode/index/column_index.h"
#include "searchnode/index/lexicon.h"
#include "searchnode/query/column_query.h"
#include "searchnode/query/query_error.h"

namespace freshet::execute {

/// Throws what the deadline throws.
ColumnResult search(const index::ReadView& view, const ColumnQuery& query, Deadline deadline = {});

/// All documents that match the query's text, filter and expiry, for a `Lexicon` to count.
index::Selections select(const index::ReadView& view, const ColumnQuery& query, Deadline deadline = {});

}  // namespace freshet::execute

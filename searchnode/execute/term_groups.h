#pragma once

#include <span>

#include "searchnode/execute/deadline.h"
#include "searchnode/index/column_index.h"
#include "searchnode/query/column_query.h"
#include "searchnode/query/term_stats.h"

namespace freshet::execute {

/// Counts each term anew: the groups of `scope` with a match that has it in one of `fields`.
void count_term_groups(const index::ReadView& view, const ColumnQuery& scope, std::span<const FieldIndex> fields,
                       std::span<FoundTerm> terms, Deadline deadline);

}  // namespace freshet::execute

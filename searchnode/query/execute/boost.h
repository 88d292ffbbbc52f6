#pragma once

#include "searchnode/query/execute/column_query.h"
#include "searchnode/query/execute/index_names.h"

namespace freshet::execution {

/// Multiplies each score by its document's boost. The documents are at most `kRunSize`.
void apply_boost(const Boost& boost, const Collection& collection, const Segment& segment, Docs docs, double* scores);

}  // namespace freshet::execution

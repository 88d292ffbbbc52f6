#pragma once

#include "searchnode/execute/index_names.h"
#include "searchnode/query/column_query.h"

namespace freshet::execute {

/// Multiplies each score by its document's boost. The documents are at most `kRunSize`.
void apply_boost(const Boost& boost, const Collection& collection, const Segment& segment, Docs docs, double* scores);

}  // namespace freshet::execute

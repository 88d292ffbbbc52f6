#pragma once

#include "searchnode/execute/index_names.h"
#include "searchnode/query/column_query.h"

namespace freshet::execute {

/// The formula's value for each document, with NaN for null. The documents are at most `kRunSize`.
void evaluate(const Boost& formula, const Collection& collection, const Segment& segment, Docs docs, double* values);

/// Multiplies each score by its document's boost. The documents are at most `kRunSize`.
void apply_boost(const Boost& boost, const Collection& collection, const Segment& segment, Docs docs, double* scores);

/// By how much a number that the field stores is greater than the same in a formula.
double units_per_whole(const Field& field);

}  // namespace freshet::execute

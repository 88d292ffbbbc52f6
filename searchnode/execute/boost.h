#pragma once

#include <map>

#include "searchnode/execute/index_names.h"
#include "searchnode/index/filtering/condition.h"
#include "searchnode/query/column_query.h"

namespace freshet::execute {

/// Those of a formula's `when`s, each compiled once for a segment. Both must outlive it.
using CompiledConditions = std::map<std::pair<const Boost*, const Segment*>, index::Condition>;

/// The formula's value for each document, with NaN for null. The documents are at most `kRunSize`.
void evaluate(const Boost& formula, const Collection& collection, const Segment& segment, Docs docs, double* values,
              CompiledConditions& conditions);

/// Multiplies each score by its document's boost. The documents are at most `kRunSize`.
void apply_boost(const Boost& boost, const Collection& collection, const Segment& segment, Docs docs, double* scores,
                 CompiledConditions& conditions);

/// By how much a number that the field stores is greater than the same in a formula.
double units_per_whole(const Field& field);

}  // namespace freshet::execute

#pragma once

#include "searchnode/execute/index_names.h"
#include "searchnode/query/column_query.h"

namespace freshet::execute {

/// One field's numbers, where they are known to lie closer together than those of the whole segment.
struct KnownRange {
  const index::DocValues* values = nullptr;
  index::NumberRange range = {};
};

/// No document of the segment gets a greater factor from the boost. It is found by interval arithmetic from the least
/// and the greatest value of each field, and may be infinite.
double max_boost(const Boost& boost, const Collection& collection, const Segment& segment, KnownRange known = {});

}  // namespace freshet::execute

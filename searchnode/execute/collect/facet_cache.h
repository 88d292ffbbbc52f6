#pragma once

#include <memory>

#include "searchnode/execute/collect/value_coder.h"
#include "searchnode/execute/filter_cache.h"

namespace freshet::execute {

/// A facet's tallies over `selection`, which `filter` gave for the segment. They are kept in the segment's cache, so
/// that a landing page counts only the documents that updates have touched since it was last asked for.
std::shared_ptr<const Tallies> cached_tallies(const FacetQuery& facet, const ValueCoder& coder, const Segment& segment,
                                              const FilterCache& filter,
                                              const std::shared_ptr<const index::Selection>& selection,
                                              Deadline& deadline);

}  // namespace freshet::execute

#pragma once

#include <span>
#include <vector>

#include "searchnode/execute/deadline.h"
#include "searchnode/index/column_state.h"
#include "searchnode/query/nearest.h"

namespace freshet::execute {

struct NearDoc {
  double similarity = 0;
  index::DocAddress address;
};

/// The `count` most similar of the live documents that pass the filters, in no order. In each segment it scans those
/// that pass or reads the index, whichever is likely to cost less.
std::vector<NearDoc> search_nearest(const index::CollectionState& state, std::span<const Filter* const> filters,
                                    const NearestRequest& request, std::size_t count, Deadline& deadline);

}  // namespace freshet::execute

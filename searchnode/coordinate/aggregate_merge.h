#pragma once

#include <span>
#include <vector>

#include "searchnode/execute/deadline.h"
#include "searchnode/query/messages.h"

namespace freshet::coordinate {

/// One result for each of `aggregates`, from the replies, whose values are moved out.
std::vector<AggregateResult> merge_aggregates(const std::vector<Aggregate>& aggregates, std::span<TaskResult> replies,
                                              execute::Deadline& deadline);

}  // namespace freshet::coordinate

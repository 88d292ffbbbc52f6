#pragma once

#include "searchnode/execute/deadline.h"
#include "searchnode/execute/index_names.h"
#include "searchnode/query/messages.h"

namespace freshet::execute {

/// Answers a task's `nearest`, among the documents that pass its filter and have not expired.
void find_neighbours(const ReadView& view, const Task& task, Deadline deadline, TaskResult& reply);

/// Whether one of the documents has a vector that `min_similarity` lets in.
bool any_is_near(const Segment& segment, Docs docs, const NearestRequest& request);

}  // namespace freshet::execute

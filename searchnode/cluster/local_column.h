#pragma once

#include "searchnode/cluster/column_job.h"

namespace freshet::cluster {

/// Answers from this node's replica. It waits for the job's need without holding a thread.
void serve_locally(Reactor& reactor, const ColumnJob& job, OnAnswer done);

/// Calls `done` on the loop once the replica meets the need, `until` has come or the budget is cancelled. Gives false
/// instead if too many requests wait already.
[[nodiscard]] bool await_need(http::Loop& loop, replica::Replica& replica, const replica::Need& need,
                              execute::Budget& budget, TimePoint until, std::function<void()> done);
Failure too_many_waiting(const execute::Capacity::Limits& limits);

}  // namespace freshet::cluster

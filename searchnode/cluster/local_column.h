#pragma once

#include "searchnode/cluster/column_job.h"

namespace freshet::cluster {

/// Answers from this node's replica. It waits for the job's need without holding a thread, runs a cheap request on the
/// loop itself, and moves an expensive one to the slow reactor.
void serve_locally(Reactor& reactor, const ColumnJob& job, OnAnswer done);

/// Calls `done` on the loop once the replica meets the need, or at `until`.
void await_need(http::Loop& loop, replica::Replica& replica, const replica::Need& need, TimePoint until,
                std::function<void()> done);

}  // namespace freshet::cluster

#pragma once

#include <functional>

#include "searchnode/cluster/column_job.h"
#include "searchnode/parse/query_vectors.h"

namespace freshet::coordinate {

/// Gives each pending one a vector or a problem, by `until` at the latest, and then calls `done` on the reactor's loop.
/// `vectors` must last until then, untouched.
void embed_queries(cluster::Reactor& reactor, parse::QueryVectors& vectors, TimePoint until,
                   std::function<void()> done);

}  // namespace freshet::coordinate

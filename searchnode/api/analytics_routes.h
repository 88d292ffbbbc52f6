#pragma once

#include <string_view>

#include "searchnode/api/call.h"
#include "searchnode/cluster/supervisor.h"

namespace freshet::api {

/// Answers the routes that take clicks and give reports. `analytics` is null on a node without them, and `collection`
/// is the path's, if it has one.
void serve_analytics(const Call& call, std::string_view collection, const cluster::Supervisor& supervisor,
                     analytics::Analytics* analytics);

}  // namespace freshet::api

#pragma once

#include <cstdint>
#include <optional>

#include "common/pg/connection.h"
#include "common/schema/ids.h"

namespace freshet::ctl {

/// Waits until every live node has the settings of `revision` or later in force, and searches `generation` if one is
/// given. Prints how that ended, and returns false if a node has not done so in time, or could not.
bool await_nodes(pg::Connection& search, std::uint64_t revision, std::optional<GenerationId> generation,
                 Duration patience);

}  // namespace freshet::ctl

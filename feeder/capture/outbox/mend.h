#pragma once

#include <string>
#include <vector>

#include "common/config/collection_config.h"
#include "common/pg/connection.h"

namespace freshet::capture {

/// Says so if a trigger that does fire was made for another definition of a virtual column; else empty.
std::string find_outdated_trigger(pg::Connection& primary, const std::vector<Watch>& watches);

/// Installs those triggers of the watches that are missing or differ, as `freshetctl init` would. Returns what kept it
/// from that, such as a lack of rights, or nothing.
std::string mend_triggers(pg::Connection& primary, const std::vector<Watch>& watches);

}  // namespace freshet::capture

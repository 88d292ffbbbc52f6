#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/migration/schema_part.h"
#include "common/pg/connection.h"

namespace freshet::ctl {

/// Takes the secret of an existing search DB from roles that only read. One that may write there could be running a
/// node, so it is only warned of, and only if default privileges may be all that it has the secret from.
void plan_closing_secret(pg::Connection& search, const std::vector<std::string>& granted,
                         std::vector<migration::Step>& steps);

/// Gives each role what a feeder, a node and a worker need in the schema. With `changing`, the schema is about to gain
/// objects. Throws `UsageError` for an unknown role.
void plan_grants(pg::Connection& database, std::string_view schema, const std::vector<std::string>& roles,
                 bool changing, std::vector<migration::Step>& steps);

}  // namespace freshet::ctl

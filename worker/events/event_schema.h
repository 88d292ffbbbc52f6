#pragma once

#include <vector>

#include "common/config/config.h"
#include "common/migration/schema_part.h"
#include "common/pg/connection.h"

namespace freshet::events {

/// The tables, functions and triggers that the config's events and consumers need. Throws `UsageError` for what the
/// primary does not accept.
std::vector<migration::SchemaPart> schema_parts(const Config& config, pg::Connection& primary);

/// Throws unless the primary has the version of them that this build knows.
void require_schema(pg::Connection& primary);

}  // namespace freshet::events

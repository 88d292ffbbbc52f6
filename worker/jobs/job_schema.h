#pragma once

#include "common/config/config.h"
#include "common/migration/schema_part.h"
#include "common/pg/connection.h"

namespace freshet::jobs {

/// The tables and rows that the config's jobs need. Throws `UsageError` for what the primary does not accept.
migration::SchemaPart schema_part(const Config& config, pg::Connection& primary);

/// Throws unless the primary has the version of them that this build knows.
void require_schema(pg::Connection& primary);

}  // namespace freshet::jobs

#pragma once

#include <optional>

#include "common/config/config.h"
#include "common/migration/schema_part.h"
#include "common/pg/connection.h"

namespace freshet::alerts {

/// Empty for a primary that has never had an alert, unless the config has one now.
std::optional<migration::SchemaPart> schema_part(const Config& config, pg::Connection& primary);

/// Throws unless `freshetctl init` has made the tables that this build knows.
void require_schema(pg::Connection& primary);

/// A row for each alert, for a report. It has none if there are no tables.
pg::Result read_status(pg::Connection& primary);

}  // namespace freshet::alerts

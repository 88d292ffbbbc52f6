#pragma once

#include <vector>

#include "common/config/collection_config.h"
#include "common/migration/schema_part.h"
#include "common/pg/connection.h"

namespace freshet::capture {

/// The triggers that a watch needs, for a migration. Its names are exact. Throws `UsageError` if its table or one of
/// its columns is gone.
std::vector<migration::TriggerSpec> trigger_specs(pg::Connection& primary, const Watch& watch);

/// Its triggers then depend on that column's definition.
bool names_virtual_column(pg::Connection& primary, const Watch& watch);

}  // namespace freshet::capture

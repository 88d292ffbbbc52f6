#pragma once

#include "common/migration/schema_part.h"
#include "common/pg/connection.h"

namespace freshet::embedding {

/// The stored vectors, and the requests for more. It comes after the parts for capture and for events.
migration::SchemaPart schema_part();
/// Throws unless the primary has this build's version of it, and of the events' parts.
void require_schema(pg::Connection& primary);

}  // namespace freshet::embedding

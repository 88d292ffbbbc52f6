#pragma once

#include "common/config/collection_config.h"
#include "common/pg/connection.h"

namespace freshet::ctl {

/// Checks the columns of a `synonyms_from` or `rules_from`, and makes of it a source whose documents hold its rows:
/// by a primary key if one leads to them, else in buckets. Throws `UsageError` or `pg::Error`.
void shape_side_table(pg::Connection& primary, CollectionConfig& config);

}  // namespace freshet::ctl

#pragma once

#include <vector>

#include "common/config/config.h"
#include "common/migration/schema_part.h"
#include "common/pg/connection.h"
#include "ctl/setup/watch_rules.h"
#include "feeder/capture/source/definition.h"

namespace freshet::ctl {

struct Resolution {
  capture::Definition definition;
  std::vector<WatchRules> rules = {};  ///< for each collection
};

/// Checks every query, name and field type of the config against the primary, and reads no row. Throws `UsageError`
/// for what cannot work, and logs a warning for what would be stale or slow.
Resolution resolve(const Config& config, pg::Connection& primary);

/// The outbox, and the triggers of `wanted`; and those of the generations that are still fed, as far as their tables
/// and columns are still there.
migration::SchemaPart capture_schema_part(pg::Connection& primary, const std::vector<WatchRules>& wanted,
                                          const std::vector<capture::Definition>& still_fed);

}  // namespace freshet::ctl

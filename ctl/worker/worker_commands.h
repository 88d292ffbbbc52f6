#pragma once

#include <string>
#include <vector>

#include "common/config/config.h"
#include "common/migration/schema_part.h"
#include "common/pg/connection.h"
#include "common/runtime/command_line.h"

/// What events, jobs and import add to `freshetctl`.
namespace freshet::ctl {

/// Checks their config against the primary, throwing `UsageError`. Writes nothing, and works on a database where
/// their migrations have not run yet.
std::vector<migration::SchemaPart> worker_schema_parts(const Config& config, pg::Connection& primary);

/// Adds `events`, `jobs` and `import`.
void add_worker_commands(Command& root);

struct StatusSection {
  std::string name;  ///< its member in `status --json`
  std::string json;  ///< that member's value
  std::string text;  ///< whole lines for people; empty if there is nothing to say
};

std::vector<StatusSection> worker_status(pg::Connection& primary);

}  // namespace freshet::ctl

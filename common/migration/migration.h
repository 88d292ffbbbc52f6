#pragma once

#include <vector>

#include "common/migration/schema_part.h"
#include "common/pg/connection.h"

namespace freshet::migration {

/// The version of a part of the schema `freshet`; 0 if it is not there.
std::size_t installed_version(pg::Connection& primary, std::string_view part);

/// Whether the schema `freshet` is there without any of its rows, as `pg_dump --schema-only` copies it.
bool is_empty_copy(pg::Connection& primary);

/// What it takes to bring the primary's schema `freshet`, and the triggers on its tables, to `parts`. Triggers that no
/// part lists are dropped. Writes nothing. Throws `UsageError` if a part is newer than this build.
std::vector<Step> plan_migration(pg::Connection& primary, const std::vector<SchemaPart>& parts);

/// What it takes to remove all that migrations have made. Of `parts`, only the migrations count.
std::vector<Step> plan_removal(pg::Connection& primary, const std::vector<SchemaPart>& parts);

/// What it takes to install those of `triggers` that are missing or differ. All others stay. Hold the `SetupLock`.
std::vector<Step> plan_repair(pg::Connection& primary, const std::vector<TriggerSpec>& triggers);

/// The step as a script for psql.
std::string script_of(const Step& step);

/// Runs the step. Writers queue behind DDL that waits for a lock, so it never waits long: it lets them pass and tries
/// again, for as long as `patience`.
void apply(pg::Connection& primary, const Step& step, Duration patience);

}  // namespace freshet::migration

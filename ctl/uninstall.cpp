#include <fmt/core.h>

#include "common/migration/migration.h"
#include "common/migration/setup_lock.h"
#include "common/runtime/error.h"
#include "common/runtime/log.h"
#include "ctl/commands.h"
#include "ctl/worker/worker_commands.h"
#include "feeder/capture/audit/auditor.h"
#include "feeder/capture/source/key_escape.h"
#include "feeder/capture/state/pairing.h"
#include "searchdb/analytics/store.h"
#include "searchdb/migrations.h"

namespace freshet::ctl {
namespace {

/// As for an empty config: removing must not depend on tables and queries that may be gone.
std::vector<migration::SchemaPart> bare_parts(pg::Connection& primary) {
  std::vector<migration::SchemaPart> parts = worker_schema_parts(Config(ConfigValue::parse("", "")), primary);
  parts.push_back({std::string(capture::kSchemaPart), capture::schema_migrations()});
  parts.push_back(audit::schema_part());
  parts.push_back(capture::key_escape_part());
  return parts;
}

}  // namespace

int uninstall(const Config& config, const UninstallOptions& options) {
  pg::Connection primary(config.primary_url(), {"freshetctl"});
  // A running feeder or worker would mend the triggers that are dropped.
  if (!options.dry_run) primary.exec("select pg_catalog.pg_advisory_lock($1)", {migration::kSetupLock});
  pg::Connection search(config.searchdb_url(), {"freshetctl"});
  const std::optional<searchdb::Identity> identity = searchdb::read_identity(search);
  const capture::Pairing ours{identity ? identity->id : 0, capture::address_of(search)};
  if (const auto pairing = capture::read_pairing(primary); pairing && !pairing->admits(ours)) {
    throw UsageError(
        fmt::format("this primary feeds the search DB at {}, not the one at {}; use that cluster's config, unless this "
                    "is a copy of its primary: then run `freshetctl init --take-over` first",
                    pairing->address, ours.address));
  }
  // The primary first: a feeder that found only the search DB gone would make it anew.
  std::vector<std::pair<pg::Connection*, migration::Step>> steps;
  for (migration::Step& step : migration::plan_removal(primary, bare_parts(primary)))
    steps.emplace_back(&primary, std::move(step));
  if (identity && migration::is_empty_copy(primary) && capture::address_of(primary) != ours.address) {
    log::warn("the search DB at {} stays: this primary is a copy without rows, and never fed it", ours.address);
  } else if (searchdb::has_tables(search)) {
    steps.emplace_back(&search, migration::Step{"drop the search DB's schema", searchdb::uninstall_script()});
    if (searchdb::analytics_version(search) > 0) {
      steps.emplace_back(&search,
                         migration::Step{"drop the analytics", std::string(searchdb::analytics_uninstall_script())});
    }
  }
  for (const auto& [connection, step] : steps) {
    if (!options.dry_run) migration::apply(*connection, step, std::chrono::seconds(options.lock_wait_s));
    fmt::print("{}\n", options.dry_run ? migration::script_of(step) : "done: " + step.purpose);
  }
  if (!options.dry_run) fmt::print("Freshet is {} these databases.\n", steps.empty() ? "not in" : "removed from");
  return 0;
}

}  // namespace freshet::ctl

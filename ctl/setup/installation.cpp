#include "ctl/setup/installation.h"

#include <fmt/core.h>

#include "common/migration/migration.h"
#include "common/runtime/error.h"
#include "common/runtime/log.h"
#include "ctl/setup/resolve.h"
#include "ctl/worker/worker_commands.h"
#include "feeder/capture/source/source.h"
#include "searchdb/migrations.h"

namespace freshet::ctl {
namespace {

constexpr std::int64_t kSetupLock = 0x66726573686574;  // "freshet"
constexpr int kOldestServer = 130000;                  // the first with xid8

}  // namespace

Installation::Installation(const Config& config)
    : config_(config),
      primary_(config.primary_url(), {"freshetctl"}),
      reading_(capture::connect_for_reading(config.primary_url(), {"freshetctl"})),
      search_(config.searchdb_url(), {"freshetctl"}) {
  if (primary_.exec("show server_version_num")[0].integer(0) < kOldestServer) {
    throw UsageError("the primary must run PostgreSQL 13 or later");
  }
  if (!reading_.exec("select pg_catalog.pg_try_advisory_lock($1)", {kSetupLock})[0].boolean(0)) {
    log::info("waiting for another freshetctl to finish with this primary");
    reading_.exec("select pg_catalog.pg_advisory_lock($1)", {kSetupLock});
  }
  definition_ = resolve(config, reading_);
  encoded_ = capture::encode_definition(definition_);
}

void Installation::require_paired() {
  const capture::Pairing ours = our_pairing();
  if (const std::optional<capture::Pairing> pairing = capture::read_pairing(primary_)) {
    if (!pairing->admits(ours)) throw UsageError(pairing->refusal(ours));
    return;
  }
  // A primary that is only due a migration has had its search DB for long.
  if (migration::installed_version(primary_, capture::kSchemaPart) > 0) return;
  if (const auto live = generations(); !live.empty() && live.front().scanned) {
    throw UsageError(fmt::format(
        "the search DB at {} holds another primary's documents; to replace them, run `freshetctl init --take-over`",
        ours.address));
  }
}

std::vector<searchdb::StoredGeneration> Installation::generations() {
  if (searchdb::installed_version(search_) == 0) return {};
  return searchdb::live_generations(search_);
}

bool Installation::is_paired() {
  return capture::read_pairing(primary_) == our_pairing();
}

std::vector<migration::Step> Installation::primary_steps() {
  std::vector<capture::Definition> still_fed;
  for (const searchdb::StoredGeneration& stored : generations()) {
    if (!matches_config(stored)) still_fed.push_back(capture::decode_definition(stored.definition));
  }
  std::vector<migration::SchemaPart> parts = worker_schema_parts(config_, primary_);
  parts.insert(parts.begin(), capture_schema_part(reading_, definition_, still_fed));
  return migration::plan_migration(primary_, parts);
}

std::vector<std::string> Installation::search_scripts() {
  return searchdb::pending_migrations(search_);
}

std::size_t Installation::migrate(Duration patience) {
  const std::vector<migration::Step> steps = primary_steps();
  const bool search_is_due = !search_scripts().empty();
  if (search_is_due) {
    searchdb::migrate(search_);
    fmt::print("done: migrate the search DB to version {}\n", searchdb::kSchemaVersion);
  }
  for (const migration::Step& step : steps) {
    migration::apply(primary_, step, patience);
    fmt::print("done: {}\n", step.purpose);
  }
  return steps.size() + (search_is_due ? 1 : 0);
}

GenerationId Installation::add_generation() {
  const GenerationId id = searchdb::new_generation_id();
  searchdb::add_generation(search_, {id, definition_.columns, definition_.schema}, encoded_);
  return id;
}

void Installation::record_pairing() {
  capture::write_pairing(primary_, our_pairing());
}

capture::Pairing Installation::our_pairing() {
  const std::optional<searchdb::Identity> identity = searchdb::read_identity(search_);
  const std::vector<searchdb::StoredGeneration> live = generations();
  return {identity ? identity->id : 0, capture::address_of(search_), live.empty() ? "" : live.back().definition};
}

}  // namespace freshet::ctl

#include "ctl/setup/installation.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/migration/migration.h"
#include "common/migration/setup_lock.h"
#include "common/runtime/error.h"
#include "common/runtime/log.h"
#include "ctl/setup/resolve.h"
#include "ctl/setup/rights.h"
#include "ctl/worker/worker_commands.h"
#include "feeder/capture/audit/auditor.h"
#include "feeder/capture/source/key_escape.h"
#include "feeder/capture/source/source.h"
#include "searchdb/analytics/config.h"
#include "searchdb/analytics/store.h"
#include "searchdb/migrations.h"

namespace freshet::ctl {
namespace {

constexpr int kOldestServer = 130000;  // the first with xid8
constexpr std::string_view kMigrateSearch = "migrate the search DB";
constexpr std::string_view kMigrateAnalytics = "set up the schema freshet_analytics in the search DB";

std::string obstacle_in(pg::Connection& database, std::string_view name) {
  const pg::Result found = database.exec(
      "select pg_catalog.quote_ident(pubname) from pg_catalog.pg_publication where puballtables order by 1");
  if (found.empty()) return "";
  return fmt::format(
      "{0} has the publication {1} FOR ALL TABLES, which would take in Freshet's tables, and a subscriber halts at a "
      "table that it lacks. Publish your own tables alone: `begin; drop publication {1}; create publication {1} for "
      "table ...; commit` (from PostgreSQL 15 also `for tables in schema public`). If every subscriber skips the "
      "schemas "
      "freshet and freshet_search, or has their tables, run `freshetctl init --allow-publication`",
      name, found[0].view(0));
}

}  // namespace

Installation::Installation(const Config& config, InstallationOptions options)
    : config_(config),
      options_(std::move(options)),
      primary_(config.primary_url(), {"freshetctl"}),
      reading_(capture::connect_for_reading(config.primary_url(), {"freshetctl"})),
      search_(config.searchdb_url(), {"freshetctl"}) {
  if (primary_.exec("show server_version_num")[0].integer(0) < kOldestServer) {
    throw UsageError("the primary must run PostgreSQL 13 or later");
  }
  if (!reading_.exec("select pg_catalog.pg_try_advisory_lock($1)", {migration::kSetupLock})[0].boolean(0)) {
    log::info("waiting for another freshetctl to finish with this primary");
    reading_.exec("select pg_catalog.pg_advisory_lock($1)", {migration::kSetupLock});
  }
  Resolution resolution = resolve(config, reading_);
  definition_ = std::move(resolution.definition);
  watch_rules_ = std::move(resolution.rules);
  encoded_ = capture::encode_definition(definition_);
  // A dump that left out only the rows of the schema freshet has brought the original's documents and secret along.
  if (migration::is_empty_copy(primary_) && capture::address_of(primary_) == capture::address_of(search_)) {
    search_rows_ = searchdb::Rows::discard;
  }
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
  if (search_rows_ == searchdb::Rows::discard || searchdb::installed_version(search_) == 0) return {};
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
  parts.insert(parts.begin(), capture_schema_part(reading_, watch_rules_, still_fed));
  parts.push_back(audit::schema_part());
  if (capture::needs_key_escapes(primary_)) parts.push_back(capture::key_escape_part());
  std::vector<migration::Step> steps = migration::plan_migration(primary_, parts);
  plan_grants(primary_, "freshet", options_.grant, !steps.empty(), steps);
  return steps;
}

std::vector<migration::Step> Installation::search_steps() {
  std::vector<migration::Step> steps;
  const std::vector<std::string> scripts = searchdb::pending_migrations(search_, search_rows_);
  if (scripts.empty()) {
    plan_closing_secret(search_, options_.grant, steps);
  } else {
    steps.push_back({fmt::format("{} to version {}", kMigrateSearch, searchdb::kSchemaVersion),
                     fmt::format("{}", fmt::join(scripts, "\n"))});
  }
  plan_grants(search_, "freshet_search", options_.grant, !scripts.empty(), steps);
  if (searchdb::read_analytics(config_)) {
    const std::string script = searchdb::pending_analytics_migration(search_);
    if (!script.empty()) steps.push_back({std::string(kMigrateAnalytics), script});
    plan_grants(search_, "freshet_analytics", options_.grant, !script.empty(), steps);
  }
  return steps;
}

std::string Installation::publication_obstacle(const std::vector<migration::Step>& primary_steps) {
  if (options_.allow_publication) return "";
  const bool adds_tables = std::ranges::any_of(
      primary_steps, [](const migration::Step& step) { return step.sql.find("create table ") != std::string::npos; });
  // A copy has the tables already, and no subscribers.
  std::string obstacle = adds_tables && !migration::is_empty_copy(primary_) ? obstacle_in(primary_, "the primary") : "";
  const bool adds_search_tables = !searchdb::has_tables(search_) ||
                                  (searchdb::read_analytics(config_) && searchdb::analytics_version(search_) == 0);
  return obstacle.empty() && adds_search_tables ? obstacle_in(search_, "the search DB") : obstacle;
}

std::size_t Installation::migrate(Duration patience) {
  const std::vector<migration::Step> on_primary = primary_steps();
  const std::vector<migration::Step> on_search = search_steps();
  if (const std::string obstacle = publication_obstacle(on_primary); !obstacle.empty()) throw UsageError(obstacle);
  for (const migration::Step& step : on_search) {
    if (step.purpose.starts_with(kMigrateSearch)) {
      // This takes a lock and looks again, since a feeder may be making a wiped search DB anew.
      searchdb::migrate(search_, std::exchange(search_rows_, searchdb::Rows::keep));
    } else {
      migration::apply(search_, step, patience);
    }
    fmt::print("done: {}\n", step.purpose);
  }
  for (const migration::Step& step : on_primary) {
    migration::apply(primary_, step, patience);
    fmt::print("done: {}\n", step.purpose);
  }
  return on_primary.size() + on_search.size();
}

GenerationId Installation::add_generation(GenerationId id) {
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

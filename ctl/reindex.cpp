#include <fmt/core.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "common/runtime/error.h"
#include "common/runtime/log.h"
#include "ctl/commands.h"
#include "ctl/setup/installation.h"
#include "searchdb/lease.h"

namespace freshet::ctl {
namespace {

using namespace std::chrono_literals;
using searchdb::GenerationState;
using searchdb::StoredGeneration;

constexpr Duration kProgressPoll = 100ms;
constexpr Duration kProgressReport = 2s;

std::optional<StoredGeneration> building_generation(Installation& installation) {
  std::vector<StoredGeneration> live = installation.generations();
  if (live.empty() || live.back().state != GenerationState::building) return std::nullopt;
  return std::move(live.back());
}

std::string progress_of(pg::Connection& primary, pg::Connection& search, const StoredGeneration& building) {
  const GenerationId id = building.generation.id;
  if (!searchdb::read_lease(search).held) return "waiting for a feeder";
  if (building.scanned) return searchdb::promotion_obstacle(search, id).value_or("switching");
  const pg::Result rows =
      primary.exec("select sum(scan_rows) from freshet.capture_feeds where generation = $1", {raw(id)});
  return fmt::format("scanning, {} rows so far (`freshetctl status` tells more)", rows[0].integer(0));
}

/// Returns whether the generation, or one of the same definition that a feeder built in its place, became current.
bool await_promotion(const Config& config, const StoredGeneration& ours, GenerationId replaced) {
  pg::Connection primary(config.primary_url(), {"freshetctl"});
  pg::Connection search(config.searchdb_url(), {"freshetctl"});
  std::string reported;
  for (TimePoint report_due = Clock::now() + kProgressReport;; std::this_thread::sleep_for(kProgressPoll)) {
    const std::vector<StoredGeneration> live = searchdb::live_generations(search);
    if (live.empty() || live.back().definition != ours.definition) return false;
    if (live.back().state == GenerationState::current) return live.back().generation.id != replaced;
    if (Clock::now() < report_due) continue;
    report_due = Clock::now() + kProgressReport;
    const std::string progress = progress_of(primary, search, live.back());
    if (std::exchange(reported, progress) != progress) log::info("{}", progress);
  }
}

/// Drops the triggers that only the retired generation needed.
void tidy_up(Installation& installation, Duration patience) {
  if (installation.primary_steps().empty()) return;
  std::this_thread::sleep_for(capture::kRetirementGrace + 1s);
  installation.migrate(patience);
}

int cancel_build(Installation& installation, Duration patience) {
  const std::optional<StoredGeneration> building = building_generation(installation);
  if (!building) {
    fmt::print("No generation is being built.\n");
    return 0;
  }
  searchdb::retire(installation.search(), building->generation.id);
  installation.record_pairing();
  tidy_up(installation, patience);
  fmt::print("Generation {} is abandoned.\n", raw(building->generation.id));
  return 0;
}

}  // namespace

int reindex(const Config& config, const ReindexOptions& options) {
  const std::chrono::seconds patience(options.lock_wait_s);
  std::optional<Installation> installation(std::in_place, config);
  installation->require_paired();
  const std::vector<StoredGeneration> live = installation->generations();
  if (live.empty()) throw UsageError("there is nothing to reindex yet; run `freshetctl init`");
  if (options.cancel) return cancel_build(*installation, patience);

  installation->migrate(patience);
  const std::optional<StoredGeneration> begun = building_generation(*installation);
  if (!begun || !installation->matches_config(*begun)) installation->add_generation();
  installation->record_pairing();
  const StoredGeneration building = installation->generations().back();
  fmt::print("Generation {} is being built. It goes on if you stop this command.\n", raw(building.generation.id));
  std::fflush(stdout);
  if (options.no_wait) return 0;

  installation.reset();  // which lets `reindex --cancel` in
  if (!await_promotion(config, building, live.front().generation.id)) {
    throw std::runtime_error("the build was cancelled, or replaced by another");
  }
  installation.emplace(config);
  tidy_up(*installation, patience);
  fmt::print("The new generation is now served.\n");
  return 0;
}

}  // namespace freshet::ctl

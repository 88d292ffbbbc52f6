#include <fmt/core.h>

#include <utility>

#include "common/runtime/error.h"
#include "ctl/commands.h"
#include "ctl/setup/installation.h"
#include "ctl/setup/rebuild.h"

namespace freshet::ctl {
namespace {

using searchdb::GenerationState;
using searchdb::StoredGeneration;

std::optional<StoredGeneration> building_generation(Installation& installation) {
  std::vector<StoredGeneration> live = installation.generations();
  if (live.empty() || live.back().state != GenerationState::building) return std::nullopt;
  return std::move(live.back());
}

int cancel_build(Installation& installation, Duration patience) {
  const std::optional<StoredGeneration> building = building_generation(installation);
  if (!building) {
    fmt::print("No generation is being built.\n");
    return 0;
  }
  searchdb::retire(installation.search(), building->generation.id);
  installation.record_pairing();
  drop_unused_triggers(installation, patience);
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
  finish_build(config, building, live.front().generation.id, patience);
  return 0;
}

}  // namespace freshet::ctl

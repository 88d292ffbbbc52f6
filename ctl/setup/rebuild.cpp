#include "ctl/setup/rebuild.h"

#include <fmt/core.h>

#include <thread>
#include <utility>

#include "common/runtime/log.h"
#include "searchdb/lease.h"

namespace freshet::ctl {
namespace {

using namespace std::chrono_literals;
using searchdb::GenerationState;
using searchdb::StoredGeneration;

constexpr Duration kProgressPoll = 100ms;
constexpr Duration kProgressReport = 2s;

std::string progress_of(pg::Connection& primary, pg::Connection& search, const StoredGeneration& building) {
  const GenerationId id = building.generation.id;
  if (!searchdb::read_lease(search).held) return "waiting for a feeder";
  if (building.scanned) return searchdb::promotion_obstacle(search, id).value_or("switching");
  const pg::Result rows =
      primary.exec("select sum(scan_rows) from freshet.capture_feeds where generation = $1", {raw(id)});
  return fmt::format("scanning, {} rows so far (`freshetctl status` tells more)", rows[0].integer(0));
}

/// Gives the generation, or one of the same definition that a feeder built in its place, if that became current.
std::optional<GenerationId> await_promotion(const Config& config, const StoredGeneration& ours, GenerationId replaced) {
  pg::Connection primary(config.primary_url(), {"freshetctl"});
  pg::Connection search(config.searchdb_url(), {"freshetctl"});
  std::string reported;
  for (TimePoint report_due = Clock::now() + kProgressReport;; std::this_thread::sleep_for(kProgressPoll)) {
    const std::vector<StoredGeneration> live = searchdb::live_generations(search);
    if (live.empty()) return std::nullopt;
    const GenerationId newest = live.back().generation.id;
    if (newest == replaced || (newest != ours.generation.id && live.back().definition != ours.definition))
      return std::nullopt;
    if (live.back().state == GenerationState::current) return newest;
    if (Clock::now() < report_due) continue;
    report_due = Clock::now() + kProgressReport;
    const std::string progress = progress_of(primary, search, live.back());
    if (std::exchange(reported, progress) != progress) log::info("{}", progress);
  }
}

}  // namespace

GenerationId finish_build(const Config& config, const StoredGeneration& building, GenerationId replaced,
                          Duration lock_patience) {
  const std::optional<GenerationId> current = await_promotion(config, building, replaced);
  if (!current) throw std::runtime_error("the build was cancelled, or replaced by another");
  Installation installation(config);
  drop_unused_triggers(installation, lock_patience);
  fmt::print("The new generation is now served.\n");
  return *current;
}

void drop_unused_triggers(Installation& installation, Duration lock_patience) {
  if (installation.primary_steps().empty()) return;
  std::this_thread::sleep_for(capture::kRetirementGrace + 1s);
  installation.migrate(lock_patience);
}

}  // namespace freshet::ctl

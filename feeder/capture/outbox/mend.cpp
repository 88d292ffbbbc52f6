#include "feeder/capture/outbox/mend.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/migration/migration.h"
#include "common/migration/setup_lock.h"
#include "common/runtime/log.h"
#include "feeder/capture/outbox/trigger_specs.h"

namespace freshet::capture {

std::string find_outdated_trigger(pg::Connection& primary, const std::vector<Watch>& watches) {
  for (const Watch& watch : watches) {
    if (names_virtual_column(primary, watch) &&
        !migration::plan_repair(primary, trigger_specs(primary, watch)).empty()) {
      return fmt::format("a trigger on {} was made for another virtual column; run `freshetctl init`", watch.table);
    }
  }
  return "";
}

std::string mend_triggers(pg::Connection& primary, const std::vector<Watch>& watches) try {
  const migration::SetupLock lock(primary);
  if (!lock.held()) return "freshetctl or a worker is changing triggers";
  std::vector<migration::TriggerSpec> triggers;
  for (const Watch& watch : watches) std::ranges::move(trigger_specs(primary, watch), std::back_inserter(triggers));
  for (const migration::Step& step : migration::plan_repair(primary, triggers)) {
    migration::apply(primary, step, std::chrono::seconds(2));
    log::warn("mended: {}", step.purpose);
  }
  return "";
} catch (const std::runtime_error& error) {
  return error.what();
}

}  // namespace freshet::capture

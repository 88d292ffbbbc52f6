#include "worker/events/triggers/repair.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "common/migration/migration.h"
#include "common/migration/setup_lock.h"
#include "common/pg/binary.h"
#include "common/pg/catalogue.h"
#include "common/pg/sql_text.h"
#include "common/runtime/log.h"
#include "worker/events/triggers/broken_triggers.sql.h"
#include "worker/events/triggers/event_source.h"

namespace freshet::events {
namespace {

std::vector<EventSource> recorded_sources(pg::Connection& primary, const std::string& table) {
  std::vector<EventSource> sources;
  for (const pg::Row row :
       primary.exec("select event, operation, condition, key from freshet.event_sources where table_name = $1", {table},
                    pg::Format::binary)) {
    sources.push_back({.event = row.text(0),
                       .table = table,
                       .operation = row.text(1),
                       .when = row.text(2),
                       .key = pg::find_table(primary, table).key(pg::array_strings(row.view(3))),
                       .condition = bind_condition(primary, table, row.view(1), row.text(2))});
  }
  return sources;
}

std::vector<BrokenTrigger> broken_on(pg::Connection& primary, const std::string& table) {
  std::vector<BrokenTrigger> broken = broken_triggers(primary);
  std::erase_if(broken, [&](const BrokenTrigger& trigger) { return trigger.table != table; });
  return broken;
}

}  // namespace

std::vector<BrokenTrigger> broken_triggers(pg::Connection& primary) {
  std::vector<BrokenTrigger> broken;
  for (const pg::Row row : primary.exec(embedded::worker_events_triggers_broken_triggers_sql)) {
    broken.push_back({.event = row.text(0),
                      .table = row.text(1),
                      .trigger_name = row.text(2),
                      .cause = row.text(3),
                      .mendable = row.boolean(4),
                      .new_descendant = row.text(5)});
  }
  return broken;
}

std::string gap_report(std::span<const BrokenTrigger> broken, std::optional<WallTime> last_sound) {
  struct Gap {
    std::string cause;
    std::set<std::string> tests;
  };
  std::map<std::pair<std::string, std::string>, Gap> gaps;
  for (const BrokenTrigger& trigger : broken) {
    Gap& gap = gaps.try_emplace({trigger.event, trigger.table}, Gap{trigger.cause, {}}).first->second;
    // A table that has never held a row has lost no event.
    gap.tests.insert(trigger.new_descendant.empty()
                         ? "true"
                         : fmt::format("pg_catalog.pg_relation_size({}::oid::regclass) > 0", trigger.new_descendant));
  }
  const std::string since = last_sound ? " from " + format_time(*last_sound) : "";
  std::string sql;
  for (const auto& [source, gap] : gaps) {
    const std::string error = fmt::format("such events may be missing{} until this was noted: {}", since, gap.cause);
    sql += fmt::format("select freshet.emit_dead({}, null, {}) where {};\n", pg::quote_literal(source.first),
                       pg::quote_literal(error), fmt::join(gap.tests, " or "));
  }
  return sql;
}

std::string TriggerRepair::run(pg::Connection& primary) {
  const WallTime now = std::chrono::floor<std::chrono::seconds>(wall_now());
  std::map<std::string, BrokenTrigger> worst;
  for (const BrokenTrigger& trigger : broken_triggers(primary)) {
    if (const auto [entry, is_new] = worst.try_emplace(trigger.table, trigger); !trigger.mendable) {
      entry->second = trigger;
    }
  }
  if (worst.empty()) {
    last_sound_ = now;
    return {};
  }
  std::vector<std::string> problems;
  for (const auto& [table, trigger] : worst) {
    const std::string problem = fmt::format("{} events may be lost: {}", trigger.event, trigger.cause);
    try {
      if (!trigger.mendable || !mend(primary, table)) {
        problems.push_back(problem);
      }
    } catch (const std::runtime_error& error) {
      if (!primary.is_open()) {
        throw;
      }
      problems.push_back(
          fmt::format(R"({}, and this worker cannot mend that ({}); run "freshetctl init")", problem, error.what()));
    }
  }
  return fmt::format("{}", fmt::join(problems, "; "));
}

bool TriggerRepair::mend(pg::Connection& primary, const std::string& table) const {
  const migration::SetupLock lock(primary);
  if (!lock.held()) {
    return false;  // another worker or freshetctl is at it
  }
  const std::vector<migration::TriggerSpec> triggers = event_triggers(primary, recorded_sources(primary, table));
  const std::vector<BrokenTrigger> broken = broken_on(primary, table);
  if (broken.empty() || !std::ranges::all_of(broken, &BrokenTrigger::mendable)) {
    return broken.empty();
  }
  const std::vector<migration::Step> steps = migration::plan_repair(primary, triggers);
  pg::Transaction transaction(primary);
  for (const migration::Step& step : steps) {
    primary.script(step.sql);
  }
  if (!broken_on(primary, table).empty()) {
    throw std::runtime_error("new triggers did not help");
  }
  primary.script(gap_report(broken, last_sound_));
  transaction.commit();
  log::warn("mended the triggers for the events of {}: {}", table, broken.front().cause);
  return true;
}

}  // namespace freshet::events

#include "worker/events/event_schema.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "common/migration/migration.h"
#include "common/pg/catalogue.h"
#include "common/pg/sql_text.h"
#include "common/runtime/log.h"
#include "worker/events/additions_v1.sql.h"
#include "worker/events/event_config.h"
#include "worker/events/register.sql.h"
#include "worker/events/schema_v1.sql.h"
#include "worker/events/triggers/event_source.h"
#include "worker/events/triggers/repair.h"
#include "worker/runtime/statement.h"

namespace freshet::events {
namespace {

constexpr std::string_view kPart = "events";
constexpr std::array kMigrations = {embedded::worker_events_schema_v1_sql};
/// A worker refuses a newer version of `kPart` each time that it connects. What leaves older workers able to go on
/// during an upgrade is therefore a part of its own, of which any newer version will do.
constexpr std::string_view kAdditionsPart = "event_additions";
constexpr std::array kAdditions = {embedded::worker_events_additions_v1_sql};

std::string array_literal(const std::vector<std::string>& elements) {
  pg::ArrayText array;
  for (const std::string& element : elements) {
    array.add(element);
  }
  return pg::quote_literal(array.str()) + "::text[]";
}

std::string like_pattern(std::string_view pattern) {
  std::string like;
  for (const char c : pattern) {
    if (c == '%' || c == '_' || c == '\\') {
      like += '\\';
    }
    like += c == '*' ? '%' : c;
  }
  return like;
}

/// The values of a consumer's row, after its name.
std::string consumer_settings(const ConsumerConfig& consumer) {
  std::vector<std::string> patterns;
  std::ranges::transform(consumer.patterns, std::back_inserter(patterns), like_pattern);
  return fmt::format("'{}', {}, {}, interval '{} ms', interval '{} ms', {}", name_of(consumer.kind),
                     array_literal(patterns), consumer.retry.max_attempts, consumer.retry.backoff.count(),
                     consumer.retry.max_backoff.count(), consumer.roles ? array_literal(*consumer.roles) : "null");
}

void check_consumers(const std::vector<ConsumerConfig>& consumers, pg::Connection& primary) {
  std::vector<std::string_view> open;
  for (const ConsumerConfig& consumer : consumers) {
    if (!consumer.sql.empty()) {
      worker::check_statement(primary, consumer.source["sql"], consumer.sql, 3);
    }
    if (!consumer.readback.empty()) {
      worker::check_statement(primary, consumer.source["readback"], consumer.readback, 1);
    }
    if (!consumer.roles) {
      open.push_back(consumer.name);
      continue;
    }
    for (const std::string& role : *consumer.roles) {
      if (primary.exec("select from pg_catalog.pg_roles where rolname = $1::name", {role}).empty()) {
        consumer.source["roles"].fail(fmt::format(R"(the primary has no role "{}")", role));
      }
    }
  }
  if (!open.empty()) {
    log::warn(
        "any role can receive and acknowledge the events of the consumer{} {}; list those that may in `roles`, or "
        "write `roles = []` for the worker alone",
        open.size() == 1 ? "" : "s", fmt::join(open, ", "));
  }
}

std::vector<migration::Step> consumer_steps(const std::vector<ConsumerConfig>& consumers, pg::Connection& primary) {
  const bool installed = worker::table_exists(primary, "freshet.consumers");
  const bool has_roles = migration::installed_version(primary, kAdditionsPart) > 0;
  std::vector<migration::Step> steps;
  pg::ArrayText names;
  for (const ConsumerConfig& consumer : consumers) {
    names.add(consumer.name);
    const std::string settings = consumer_settings(consumer);
    const std::string same =
        "select from freshet.consumers where name = $1 and " +
        fmt::format("(kind, patterns, max_attempts, backoff, max_backoff, roles) is not distinct from ({})", settings);
    if (!has_roles || primary.exec(same, {consumer.name}).empty()) {
      steps.push_back({"register consumer " + consumer.name,
                       pg::fill(embedded::worker_events_register_sql,
                                {{"name", pg::quote_literal(consumer.name)}, {"settings", settings}})});
    }
  }
  if (installed) {
    // Its queue stays: a slip in the config must not destroy events.
    for (const pg::Row row : primary.exec(
             "select name from freshet.consumers where kind <> 'removed' and name <> all($1)", {names.str()})) {
      steps.push_back({"unsubscribe consumer " + row.text(0),
                       fmt::format("update freshet.consumers set kind = 'removed', patterns = '{{}}' where name = {};",
                                   pg::quote_literal(row.view(0)))});
    }
  }
  return steps;
}

std::vector<EventSource> resolve_sources(const Config& config, pg::Connection& primary) {
  std::vector<EventSource> sources;
  std::set<std::string> names;
  std::set<std::string> warnings;
  for (const EventConfig& event : read_events(config)) {
    const pg::Table table = worker::blame(event.source["table"], [&] { return pg::find_table(primary, event.table); });
    const std::vector<std::string> key = worker::blame(event.source["key"], [&] { return table.key(event.key); });
    for (const std::string& operation : event.operations) {
      const SafeCondition condition = worker::blame(
          event.source["when"], [&] { return bind_condition(primary, table.name, operation, event.when); });
      sources.push_back({event.name, table.name, operation, event.when, key, condition});
      if (!names.insert(sources.back().trigger_name()).second) {
        event.source.fail("repeats an earlier event");
      }
      if (!condition.warning.empty() && warnings.insert(event.name + condition.warning).second) {
        log::warn("the `when` of the event {} {}", event.name, condition.warning);
      }
    }
  }
  return sources;
}

/// Reports the gaps that `init` is about to end, and records the sources for the workers.
std::vector<migration::Step> source_steps(const std::vector<EventSource>& sources, pg::Connection& primary) {
  std::set<std::string> wanted;
  std::string sql = "delete from freshet.event_sources;\n";
  for (const EventSource& source : sources) {
    wanted.insert(source.trigger_name());
    sql += fmt::format("insert into freshet.event_sources values ({}, {}, {}, '{}', {}, {});\n",
                       pg::quote_literal(source.trigger_name()), pg::quote_literal(source.event),
                       pg::quote_literal(source.table), source.operation, pg::quote_literal(source.when),
                       array_literal(source.key));
  }
  std::vector<migration::Step> steps;
  std::set<std::string> recorded;
  if (migration::installed_version(primary, kAdditionsPart) > 0) {
    for (const pg::Row row : primary.exec("select trigger_name from freshet.event_sources")) {
      recorded.insert(row.text(0));
    }
    std::vector<BrokenTrigger> broken = broken_triggers(primary);
    std::erase_if(broken, [&](const BrokenTrigger& trigger) { return !wanted.contains(trigger.trigger_name); });
    if (!broken.empty()) {
      steps.push_back({"report a gap in events, since " + broken.front().cause, gap_report(broken, std::nullopt)});
    }
  }
  if (recorded != wanted) {
    steps.push_back({"record the events of tables", sql});
  }
  return steps;
}

}  // namespace

std::vector<migration::SchemaPart> schema_parts(const Config& config, pg::Connection& primary) {
  const std::vector<ConsumerConfig> consumers = read_consumers(config);
  const std::vector<EventSource> sources = resolve_sources(config, primary);
  check_consumers(consumers, primary);
  return {{.name = std::string(kPart),
           .migrations = {kMigrations.begin(), kMigrations.end()},
           .steps = consumer_steps(consumers, primary),
           .triggers = event_triggers(primary, sources)},
          {.name = std::string(kAdditionsPart),
           .migrations = {kAdditions.begin(), kAdditions.end()},
           .steps = source_steps(sources, primary)}};
}

void require_schema(pg::Connection& primary) {
  worker::require_version(primary, kPart, kMigrations.size());
  if (migration::installed_version(primary, kAdditionsPart) < kAdditions.size()) {
    throw std::runtime_error(R"(the primary's tables for events are those of an older release; run "freshetctl init")");
  }
}

}  // namespace freshet::events

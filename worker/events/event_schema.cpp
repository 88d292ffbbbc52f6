#include "worker/events/event_schema.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <array>

#include "common/pg/catalogue.h"
#include "common/pg/sql_text.h"
#include "worker/events/event_config.h"
#include "worker/events/register.sql.h"
#include "worker/events/schema_v1.sql.h"
#include "worker/events/trigger.sql.h"
#include "worker/runtime/statement.h"

namespace freshet::events {
namespace {

constexpr std::string_view kPart = "events";
constexpr std::array kMigrations = {embedded::worker_events_schema_v1_sql};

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
  pg::ArrayText patterns;
  for (const std::string& pattern : consumer.patterns) {
    patterns.add(like_pattern(pattern));
  }
  return fmt::format("'{}', {}::text[], {}, interval '{} ms', interval '{} ms'", name_of(consumer.kind),
                     pg::quote_literal(patterns.str()), consumer.retry.max_attempts, consumer.retry.backoff.count(),
                     consumer.retry.max_backoff.count());
}

std::vector<migration::Step> consumer_steps(const std::vector<ConsumerConfig>& consumers, pg::Connection& primary) {
  const bool installed = worker::table_exists(primary, "freshet.consumers");
  std::vector<migration::Step> steps;
  pg::ArrayText names;
  for (const ConsumerConfig& consumer : consumers) {
    names.add(consumer.name);
    const std::string settings = consumer_settings(consumer);
    const std::string same = "select from freshet.consumers where name = $1 and " +
                             fmt::format("(kind, patterns, max_attempts, backoff, max_backoff) = ({})", settings);
    if (!installed || primary.exec(same, {consumer.name}).empty()) {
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

void check_condition(const EventConfig& event, const pg::Table& table, std::string_view operation,
                     pg::Connection& primary) {
  // With the table there twice, a bare column is refused, as it would be in the trigger.
  const std::string_view first = operation == "delete" ? "old" : "new";
  const std::string_view second = operation == "update" ? "old" : "freshet_other";
  try {
    primary.describe(
        fmt::format("select from {0} as {1}, {0} as {2} where ({3}\n)", table.name, first, second, event.when));
  } catch (const pg::Error& error) {
    if (error.connection_lost()) {
      throw;
    }
    event.source["when"].fail(fmt::format("{} (on {}, a column is written {}.column{})", error.what(), operation, first,
                                          operation == "update" ? " or old.column" : ""));
  }
}

std::string key_expression(const std::vector<std::string>& columns, std::string_view row) {
  std::vector<std::string> parts;
  parts.reserve(columns.size());
  for (const std::string& column : columns) {
    parts.push_back(fmt::format("{}.{}", row, pg::quote_identifier(column)));
  }
  // Both go through JSON, which writes dates the same way under any DateStyle.
  if (parts.size() == 1) {
    return fmt::format("to_json({}) #>> '{{}}'", parts[0]);
  }
  return fmt::format("'[' || coalesce(to_json({})::text, 'null') || ']'",
                     fmt::join(parts, ")::text, 'null') || ',' || coalesce(to_json("));
}

/// Readable, unique, and the same when entries are reordered.
std::string trigger_name(const EventConfig& event, std::string_view identity) {
  std::string label = event.name.substr(0, 30);
  std::ranges::transform(label, label.begin(),
                         [](unsigned char c) { return std::isalnum(c) != 0 ? std::tolower(c) : '_'; });
  return fmt::format("freshet_event_{}_{:08x}", label, XXH32(identity.data(), identity.size(), 0));
}

void add_triggers(const EventConfig& event, pg::Connection& primary, std::vector<migration::TriggerSpec>& triggers) {
  const pg::Table table = worker::blame(event.source["table"], [&] { return pg::find_table(primary, event.table); });
  const std::vector<std::string> key = worker::blame(event.source["key"], [&] { return table.key(event.key); });
  // `when` may call the application's functions, and finds them as it did when it was checked.
  const std::string search_path =
      primary
          .exec(
              "select concat('set search_path = pg_catalog, ', string_agg(quote_ident(s) || ', ', ''), 'pg_temp') "
              "from unnest(current_schemas(false)) s where s not in ('freshet', 'freshet_search')")[0]
          .text(0);
  for (const std::string& operation : event.operations) {
    check_condition(event, table, operation, primary);
    const std::string_view row = operation == "delete" ? "old" : "new";
    const std::string body = pg::fill(embedded::worker_events_trigger_sql, {{"when", event.when},
                                                                            {"key", key_expression(key, row)},
                                                                            {"row", row},
                                                                            {"name", pg::quote_literal(event.name)}});
    std::string name = trigger_name(
        event, fmt::format("{}\n{}\n{}\n{}\n{}", event.name, table.name, operation, event.when, fmt::join(key, "\n")));
    if (std::ranges::find(triggers, name, &migration::TriggerSpec::name) != triggers.end()) {
      event.source.fail("repeats an earlier event");
    }
    triggers.push_back({.name = std::move(name),
                        .table = table.name,
                        .timing = "after " + operation,
                        .level = "for each row",
                        .body = body,
                        .settings = search_path});
  }
}

}  // namespace

migration::SchemaPart schema_part(const Config& config, pg::Connection& primary) {
  const std::vector<ConsumerConfig> consumers = read_consumers(config);
  for (const ConsumerConfig& consumer : consumers) {
    if (!consumer.sql.empty()) {
      worker::check_statement(primary, consumer.source["sql"], consumer.sql, 3);
    }
    if (!consumer.readback.empty()) {
      worker::check_statement(primary, consumer.source["readback"], consumer.readback, 1);
    }
  }
  migration::SchemaPart part{.name = std::string(kPart),
                             .migrations = {kMigrations.begin(), kMigrations.end()},
                             .steps = consumer_steps(consumers, primary)};
  for (const EventConfig& event : read_events(config)) {
    add_triggers(event, primary, part.triggers);
  }
  return part;
}

void require_schema(pg::Connection& primary) {
  worker::require_version(primary, kPart, kMigrations.size());
}

}  // namespace freshet::events

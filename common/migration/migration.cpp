#include "common/migration/migration.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <map>
#include <set>
#include <thread>

#include "common/migration/base.sql.h"
#include "common/migration/default_executors.sql.h"
#include "common/migration/drop_objects.sql.h"
#include "common/migration/installed_triggers.sql.h"
#include "common/migration/open_trigger_functions.sql.h"
#include "common/migration/recall_objects.sql.h"
#include "common/migration/record_objects.sql.h"
#include "common/pg/sql_text.h"
#include "common/runtime/error.h"
#include "common/runtime/log.h"

namespace freshet::migration {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kShortLockTimeout = "set local lock_timeout = '100ms';\n";
constexpr Duration kPauseBetweenTries = 400ms;

bool has_base(pg::Connection& primary) {
  return !primary.exec("select pg_catalog.to_regclass('freshet.versions')")[0].is_null(0);
}

/// A step that creates objects in the schema, and notes them for `plan_removal`.
Step recorded(std::string purpose, std::string_view sql) {
  return {std::move(purpose), fmt::format("{}\n{}", sql, embedded::common_migration_record_objects_sql)};
}

std::string firing_of(const TriggerSpec& trigger) {
  if (trigger.always) return "A";
  return trigger.replica ? "R" : "O";
}

std::string definition_of(const TriggerSpec& trigger) {
  const std::string name = pg::quote_identifier(trigger.name);
  std::string quote = "$body$";
  while (trigger.body.find(quote) != std::string::npos) quote.insert(1, "_");
  std::string sql = fmt::format(
      "create or replace function freshet.{0}() returns trigger\n"
      "language plpgsql security definer set search_path = pg_catalog, pg_temp {1}as {2}\n{3}{2};\n"
      "create trigger {0} {4} on {5} {6} execute function freshet.{0}();\n",
      name, trigger.settings.empty() ? "" : trigger.settings + "\n", quote, trigger.body, trigger.timing, trigger.table,
      trigger.level);
  if (trigger.always || trigger.replica) {
    sql += fmt::format("alter table {} enable {} trigger {};\n", trigger.table, trigger.always ? "always" : "replica",
                       name);
  }
  return sql;
}

/// The comment on a trigger's function, which marks it as ours and tells whether it is up to date.
std::string comment_of(const TriggerSpec& trigger) {
  const std::string definition = definition_of(trigger);
  return fmt::format("Freshet trigger {:016x}", XXH3_64bits(definition.data(), definition.size()));
}

/// `row` is from installed_triggers.sql.
bool is_installed(const TriggerSpec& trigger, const pg::Row& row) {
  return row.view(1) == comment_of(trigger) && row.view(2) == trigger.name && row.view(3) == trigger.table &&
         row.view(4) == firing_of(trigger) && row.boolean(5);
}

/// Whoever may execute the function can attach it to a table of their own, and so run their casts with our rights. The
/// watched table's owner needs that privilege to add a partition; writers do not.
std::string installation_of(pg::Connection& primary, const TriggerSpec& trigger) {
  const std::string function = fmt::format("function freshet.{}()", pg::quote_identifier(trigger.name));
  const pg::Result owner =
      primary.exec("select relowner::regrole from pg_catalog.pg_class where oid = $1::regclass", {trigger.table});
  const pg::Result executors = primary.exec(embedded::common_migration_default_executors_sql);
  return fmt::format("{0}comment on {1} is '{2}';\nrevoke all on {1} from {4};\ngrant execute on {1} to {3};\n",
                     definition_of(trigger), function, comment_of(trigger), owner[0].view(0), executors[0].view(0));
}

/// Takes that privilege from all others who have come by it.
void plan_revocations(pg::Connection& primary, std::vector<Step>& steps) {
  std::string sql;
  for (const pg::Row& row : primary.exec(embedded::common_migration_open_trigger_functions_sql)) {
    sql += fmt::format("revoke all on function freshet.{}() from {} cascade;\n", pg::quote_identifier(row.view(0)),
                       row.view(1));
  }
  if (!sql.empty()) steps.push_back({"close the trigger functions to other roles", sql});
}

/// A table's triggers change in one transaction, so that no write falls between the old ones and the new.
Step table_step(const std::string& table, const std::string& sql, bool creates) {
  // This lock holds up no writer, and waiting for it for over a second makes autovacuum give way.
  const std::string locked =
      fmt::format("set local lock_timeout = '3s';\nlock table {} in share update exclusive mode;\n{}{}", table,
                  kShortLockTimeout, sql);
  return {fmt::format("{} triggers on {}", creates ? "install" : "drop", table), locked};
}

enum class Unlisted { drop, keep };

void plan_triggers(pg::Connection& primary, std::map<std::string, const TriggerSpec*> missing, std::vector<Step>& steps,
                   Unlisted unlisted = Unlisted::drop) {
  std::map<std::string, std::string> sql_by_table;
  std::set<std::string> obsolete;
  for (const pg::Row& row : primary.exec(embedded::common_migration_installed_triggers_sql)) {
    const auto wanted = missing.find(row.text(0));
    if (wanted == missing.end()) {
      if (unlisted == Unlisted::keep) continue;
      obsolete.insert(row.text(0));
    } else if (is_installed(*wanted->second, row)) {
      missing.erase(wanted);
      continue;
    }
    if (row.is_null(2)) continue;
    sql_by_table[row.text(3)] +=
        fmt::format("drop trigger {} on {};\n", pg::quote_identifier(row.view(2)), row.view(3));
  }
  std::set<std::string> gaining;
  for (const auto& [name, spec] : missing) {
    gaining.insert(spec->table);
    sql_by_table[spec->table] += installation_of(primary, *spec);
  }
  for (const auto& [table, sql] : sql_by_table) steps.push_back(table_step(table, sql, gaining.contains(table)));
  std::string drops;
  for (const std::string& name : obsolete)
    drops += fmt::format("drop function freshet.{}();\n", pg::quote_identifier(name));
  if (!drops.empty()) steps.push_back({"drop unused trigger functions", drops});
}

/// For a schema that the steps before have removed.
void plan_triggers_anew(pg::Connection& primary, const std::map<std::string, const TriggerSpec*>& triggers,
                        std::vector<Step>& steps) {
  std::map<std::string, std::string> sql_by_table;
  for (const auto& [name, spec] : triggers) sql_by_table[spec->table] += installation_of(primary, *spec);
  for (const auto& [table, sql] : sql_by_table) steps.push_back(table_step(table, sql, true));
}

/// The names that the migrations use in the schema, as an array literal.
std::string names_in(const std::vector<SchemaPart>& parts) {
  constexpr std::string_view kPrefix = "freshet.";
  std::string text(embedded::common_migration_base_sql);
  for (const SchemaPart& part : parts) text += fmt::format("{}", fmt::join(part.migrations, "\n"));
  std::set<std::string> names;
  for (std::size_t at = text.find(kPrefix); at != std::string::npos; at = text.find(kPrefix, at)) {
    at += kPrefix.size();
    names.insert(text.substr(at, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_", at) - at));
  }
  pg::ArrayText array;
  for (const std::string& name : names) array.add(name);
  return pg::quote_literal(array.str());
}

void plan_versions(pg::Connection& primary, const SchemaPart& part, std::vector<Step>& steps) {
  const std::size_t installed = installed_version(primary, part.name);
  if (installed > part.migrations.size()) {
    throw UsageError(
        fmt::format("the schema freshet has version {} of {}, but this build knows only {}; upgrade Freshet", installed,
                    part.name, part.migrations.size()));
  }
  for (std::size_t version = installed + 1; version <= part.migrations.size(); ++version) {
    const std::string note = fmt::format(
        "insert into freshet.versions values ({}, {}) on conflict (part) do update set version = excluded.version;",
        pg::quote_literal(part.name), version);
    steps.push_back(recorded(fmt::format("migrate {} to version {}", part.name, version),
                             fmt::format("{}\n{}", part.migrations[version - 1], note)));
  }
}

}  // namespace

std::size_t installed_version(pg::Connection& primary, std::string_view part) {
  if (!has_base(primary)) return 0;
  const pg::Result version = primary.exec("select version from freshet.versions where part = $1", {part});
  return version.empty() ? 0 : version[0].integer(0);
}

bool is_empty_copy(pg::Connection& primary) {
  return has_base(primary) &&
         primary.exec("select from freshet.versions union all select from freshet.objects limit 1").empty();
}

std::vector<Step> plan_migration(pg::Connection& primary, const std::vector<SchemaPart>& parts) {
  // Nothing tells which version a copy has, and nothing is lost by making it anew.
  const bool anew = is_empty_copy(primary);
  std::vector<Step> steps;
  if (anew) steps = plan_removal(primary, parts);
  if (!anew) plan_revocations(primary, steps);
  if (anew || !has_base(primary))
    steps.push_back(recorded("create the schema freshet", embedded::common_migration_base_sql));
  for (const SchemaPart& part : parts) plan_versions(primary, part, steps);
  std::map<std::string, const TriggerSpec*> triggers;
  for (const SchemaPart& part : parts) {
    for (const Step& step : part.steps) steps.push_back(recorded(step.purpose, step.sql));
    for (const TriggerSpec& trigger : part.triggers) triggers.emplace(trigger.name, &trigger);
  }
  anew ? plan_triggers_anew(primary, triggers, steps) : plan_triggers(primary, triggers, steps);
  return steps;
}

std::vector<Step> plan_removal(pg::Connection& primary, const std::vector<SchemaPart>& parts) {
  std::vector<Step> steps;
  plan_triggers(primary, {}, steps);
  if (!has_base(primary)) return steps;
  std::string sql(embedded::common_migration_drop_objects_sql);
  if (is_empty_copy(primary)) {
    sql.insert(0, pg::fill(embedded::common_migration_recall_objects_sql, {{"names", names_in(parts)}}));
  }
  steps.push_back({"drop the schema freshet", sql});
  return steps;
}

std::vector<Step> plan_repair(pg::Connection& primary, const std::vector<TriggerSpec>& triggers) {
  std::map<std::string, const TriggerSpec*> by_name;
  for (const TriggerSpec& trigger : triggers) by_name.emplace(trigger.name, &trigger);
  std::vector<Step> steps;
  plan_triggers(primary, std::move(by_name), steps, Unlisted::keep);
  return steps;
}

std::string script_of(const Step& step) {
  return fmt::format("-- {}\nbegin;\n{}{}commit;\n", step.purpose, kShortLockTimeout, step.sql);
}

void apply(pg::Connection& primary, const Step& step, Duration patience) {
  const TimePoint deadline = Clock::now() + patience;
  for (bool first = true;; first = false) {
    try {
      pg::Transaction transaction(primary);
      primary.script(std::string(kShortLockTimeout) + step.sql);
      transaction.commit();
      return;
    } catch (const pg::Error& error) {
      const bool locked_out = error.sqlstate() == "55P03" || error.sqlstate() == "40P01";
      if (!locked_out) throw std::runtime_error(fmt::format("cannot {}: {}", step.purpose, error.what()));
    }
    if (Clock::now() >= deadline) {
      throw std::runtime_error(
          fmt::format("cannot {}: an open transaction has held the lock for {} s; end it (see pg_stat_activity), or "
                      "raise --lock-wait",
                      step.purpose, patience / 1s));
    }
    if (first) log::info("waiting for an open transaction, to {}", step.purpose);
    std::this_thread::sleep_for(kPauseBetweenTries);
  }
}

}  // namespace freshet::migration

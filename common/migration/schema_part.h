#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace freshet::migration {

/// A trigger on one of the application's tables, with a function of its own in the schema `freshet`.
struct TriggerSpec {
  /// Of both trigger and function. Unique; starts with `freshet_`; at most 63 bytes.
  std::string name;
  /// Qualified and quoted.
  std::string table;
  /// Such as `after update`.
  std::string timing;
  /// What stands between the table and `execute function`, such as `for each row`.
  std::string level;
  /// PL/pgSQL, from `declare` or `begin` to `end`. It runs as its owner, with `search_path = pg_catalog, pg_temp`.
  std::string body;
  /// Further clauses of `create function`, such as `set datestyle = iso`. A `set search_path` here replaces the
  /// default.
  std::string settings = {};
  /// Fires under `session_replication_role = replica` too.
  bool always = true;
  /// Unless `always`: fires only under that role, and not only under the others.
  bool replica = false;
};

/// SQL that brings something up to date with the config.
struct Step {
  /// What it does, such as `register consumer summary`. `init --check` prints it.
  std::string purpose;
  /// Statements that end in `;`. They run in one transaction under a short `lock_timeout`, and again if that strikes.
  std::string sql;
};

/// What one feature keeps in the primary's schema `freshet`. `init` applies the migrations that are due, then the
/// steps, then creates, replaces and drops the part's triggers to match. `uninstall` drops the triggers and the schema.
struct SchemaPart {
  std::string name;
  /// The script at position n makes version n + 1. A released one never changes.
  std::vector<std::string_view> migrations;
  /// Only those that are due: none when the database matches the config.
  std::vector<Step> steps;
  std::vector<TriggerSpec> triggers;
};

}  // namespace freshet::migration

#include "searchdb/migrations.h"

#include <fmt/core.h>
#include <libpq-fe.h>

#include <array>

#include "common/runtime/error.h"
#include "searchdb/sql/close_secret.sql.h"
#include "searchdb/sql/drop_tables.sql.h"
#include "searchdb/sql/migration_1.sql.h"

namespace freshet::searchdb {
namespace {

/// The nth takes the schema from version n to n + 1, and records that. A released one never changes.
constexpr std::array<std::string_view, kSchemaVersion> kMigrations = {embedded::searchdb_sql_migration_1_sql};

int supported_version(pg::Connection& connection) {
  const int version = installed_version(connection);
  if (version > kSchemaVersion) {
    throw UsageError(fmt::format("the search DB has schema version {}, and this build knows only {}; upgrade Freshet",
                                 version, kSchemaVersion));
  }
  return version;
}

}  // namespace

bool has_tables(pg::Connection& connection) {
  return !connection.exec("select from pg_tables where schemaname = 'freshet_search' and tablename = 'cluster'")
              .empty();
}

int installed_version(pg::Connection& connection) {
  if (!has_tables(connection)) {
    return 0;
  }
  return static_cast<int>(connection.exec("select max(version) from freshet_search.cluster")[0].integer(0));
}

std::vector<std::string> pending_migrations(pg::Connection& connection, Rows rows) {
  const int version = rows == Rows::discard ? 0 : supported_version(connection);
  std::vector<std::string> scripts(kMigrations.begin() + version, kMigrations.end());
  if (version == 0) {
    if (has_tables(connection)) {
      scripts.front().insert(0, embedded::searchdb_sql_drop_tables_sql);
    }
    scripts.back() += embedded::searchdb_sql_close_secret_sql;
  }
  return scripts;
}

void migrate(pg::Connection& connection, Rows rows) {
  pg::Transaction transaction(connection, "begin isolation level read committed");
  connection.exec("select pg_catalog.pg_advisory_xact_lock(pg_catalog.hashtext('freshet_search'))");
  for (const std::string& script : pending_migrations(connection, rows)) {
    connection.script(script);
  }
  transaction.commit();
}

std::string uninstall_script() {
  return fmt::format("{}drop schema if exists freshet_search;\n", embedded::searchdb_sql_drop_tables_sql);
}

std::string not_set_up(pg::Connection& connection) {
  return fmt::format("the database {} at {}:{} is not set up; check the search DB's URL, or run `freshetctl init`",
                     PQdb(connection.native()), PQhost(connection.native()), PQport(connection.native()));
}

std::optional<Identity> read_identity(pg::Connection& connection) {
  if (supported_version(connection) < kSchemaVersion) {
    return std::nullopt;
  }
  const pg::Result rows = connection.exec("select id, secret from freshet_search.cluster", {}, pg::Format::binary);
  if (rows.empty()) {
    return std::nullopt;
  }
  return Identity{static_cast<std::uint64_t>(rows[0].integer(0)), rows[0].text(1)};
}

}  // namespace freshet::searchdb

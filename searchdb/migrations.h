#pragma once

#include <string>
#include <vector>

#include "common/pg/connection.h"

/// The search DB: all of it is in the schema `freshet_search`, so that it can share a database with the primary.
/// Functions that take a connection block, throw `pg::Error`, and expect it to be outside a transaction unless they say
/// otherwise.
namespace freshet::searchdb {

/// The version of the schema that this build writes.
inline constexpr int kSchemaVersion = 1;

bool has_tables(pg::Connection& connection);
/// 0 if there are no tables, or only a copy of them without rows.
int installed_version(pg::Connection& connection);

/// What a migration does with the rows that are there. Without them, the cluster has a new identity.
enum class Rows { keep, discard };

/// The scripts that `migrate` would run; none if the schema is up to date. Throws `UsageError` if it is newer.
std::vector<std::string> pending_migrations(pg::Connection& connection, Rows rows = Rows::keep);

/// Creates or upgrades the schema, and the cluster's identity with it. Safe to repeat and to run concurrently.
void migrate(pg::Connection& connection, Rows rows = Rows::keep);

/// The script that removes the schema. It fails rather than drop anything that somebody else put there.
std::string uninstall_script();

/// What to tell of a database without the schema, which may simply be the wrong one.
std::string not_set_up(pg::Connection& connection);

struct Identity {
  std::uint64_t id = 0;  ///< random and positive as a `bigint`; a wiped search DB has another
  std::string secret;    ///< of datagrams and calls between nodes, as `split_secret` reads it; never log it

  bool operator==(const Identity&) const = default;
};

/// The first call on a new connection. Empty if `freshetctl init` has yet to create or upgrade the schema; throws
/// `UsageError` if the schema is newer than this build.
std::optional<Identity> read_identity(pg::Connection& connection);

}  // namespace freshet::searchdb

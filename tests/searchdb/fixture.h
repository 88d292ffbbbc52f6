#pragma once

#include <map>
#include <thread>

#include "common/schema/update.h"
#include "searchdb/generations.h"
#include "searchdb/log_reader.h"
#include "searchdb/log_writer.h"
#include "searchdb/migrations.h"
#include "tests/support/database.h"

namespace freshet::test {

using Documents = std::map<std::pair<CollectionIndex, Key>, Update>;

/// The plain meaning of a sequence of updates.
inline void replay(const UpdateList& updates, Documents& documents) {
  UpdateCodec codec;
  for (std::size_t i = 0; i < updates.size(); ++i) {
    Update update;
    codec.decode(updates[i], update);
    const std::pair key(update.collection, update.key);
    if (update.kind == Update::Kind::put) {
      documents[key] = update;
    } else if (update.kind == Update::Kind::erase) {
      documents.erase(key);
    } else if (documents.contains(key)) {
      apply_patch(documents[key], update);
    }
  }
}

inline UpdateList list_of(std::initializer_list<std::string_view> updates) {
  UpdateList list;
  for (const std::string_view update : updates) list.push_back(update);
  return list;
}

/// A migrated search DB with one generation of two columns, and a feeder's lease on it.
struct SearchDb {
  SearchDb() {
    searchdb::migrate(connection);
    searchdb::add_generation(connection, generation, "");
    take_lease();
  }

  /// Ends the epoch and begins another.
  void take_lease() {
    writer.reset();
    lease.reset();
    while (!(lease = searchdb::Lease::try_acquire(connection, {database.url(), "a", "127.0.0.1:9", kLongLease}))) {
      expire_lease();
    }
    writer.emplace(connection, *lease, generation);
  }
  void expire_lease() { connection.exec("update freshet_search.lease set expires_at = '-infinity'"); }
  std::int64_t number(std::string_view sql) { return connection.exec(sql)[0].integer(0); }

  static constexpr std::chrono::minutes kLongLease{60};
  Database database;
  pg::Connection connection = database.connect();
  Generation generation{GenerationId{7}, 2, {}};
  searchdb::LogId log{generation.id, Column{0}};
  std::unique_ptr<searchdb::Lease> lease;
  std::optional<searchdb::LogWriter> writer;
};

}  // namespace freshet::test

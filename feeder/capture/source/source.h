#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/config/collection_config.h"
#include "common/pg/connection.h"
#include "feeder/capture/source/document.h"

namespace freshet::capture {

/// A direct connection to the primary, set up for reading sources.
pg::Connection connect_for_reading(const std::string& url, const pg::ConnectOptions& options);

/// Whether the error is one that a single row can cause, such as a division by zero.
bool is_row_error(const pg::Error& error);

/// Gives the further statements of its pipeline so long; zero lifts the limit.
pg::Query time_limit(Duration limit);
bool is_timeout(const pg::Error& error);

/// Rows in the key's order, which is the primary's, under whatever collation the key has there.
struct Page {
  std::optional<Key> after;
  std::size_t limit = 0;
};

/// Reads one collection from the primary. The connection and the collection must outlive it. Calls throw
/// `pg::Error`, but for errors that rows cause: those rows come back unfit. Not thread-safe.
class Source {
 public:
  /// Throws `UsageError` if the query's columns do not fit the collection.
  Source(pg::Connection& primary, const Collection& collection, const CollectionSource& source);

  /// A copy that reads on another connection, without a time limit. It may belong to another thread.
  Source on(pg::Connection& connection) const;
  /// For each statement.
  void limit_time(Duration limit) { time_limit_ = limit; }

  /// A document for each key, if only an absent one. Keys must be distinct.
  std::vector<Document> read(std::span<const Key> keys);
  /// The same within about 32 MiB, beyond which documents are postponed.
  std::vector<Document> read_some(std::span<const Key> keys);
  /// The same, with every large document postponed.
  std::vector<Document> read_small(std::span<const Key> keys);
  /// That in two halves, for a pipeline. After a row error, call `read_small`.
  pg::Query read_query(std::span<const Key> keys) const;
  std::vector<Document> read_result(std::span<const Key> keys, const pg::Result& result) const;

  struct Chunk {
    std::vector<Document> documents;
    std::optional<Key> next;  ///< where to go on; empty at the end
  };
  /// It ends early once it has about 32 MiB.
  Chunk scan(const Page& page);

  /// Like `read`, but only for keys that have no fit row, and cheaper.
  std::vector<Document> vanished(std::span<const Key> keys);

  /// The documents that a watch's `affects` names for `arrays`, one for each of its key columns: any `limit` of them,
  /// or a page. Row errors are thrown.
  std::vector<Key> affected(const Watch& watch, std::vector<pg::Param> arrays, std::size_t limit);
  std::vector<Key> affected(const Watch& watch, std::vector<pg::Param> arrays, const Page& page);

 private:
  struct KeyColumn {
    std::string name;  ///< `s."id"`
    std::string type;  ///< of a parameter that is compared with it
    bool escaped = false;
  };

  pg::Result run(std::string_view sql, std::vector<pg::Param> params);
  std::vector<Document> fetch(std::span<const Key> keys, std::size_t largest);
  void fetch_postponed(std::vector<Document>& sorted, std::span<const Key> order);
  Chunk within_bytes(Chunk chunk, std::span<const Key> order);
  std::string key_array(std::size_t index) const;
  std::vector<pg::Param> read_params(std::span<const Key> keys, std::size_t largest) const;
  std::string withholding_large(std::string_view rows, std::string_view largest) const;
  std::string by_keys(std::string_view select_list) const;
  std::string renamed_to_key(std::string_view query) const;
  std::vector<pg::Param> key_arrays(std::span<const Key> keys) const;
  std::string page_sql(std::string_view select_list, std::string_view from, std::vector<pg::Param>& params,
                       const Page& page) const;
  std::vector<Key> page_keys(std::string_view from, std::vector<pg::Param> params, const Page& page);
  std::vector<Key> keys_of(const pg::Result& result) const;
  std::vector<Document> documents_of(const pg::Result& result) const;
  std::vector<Key> candidate_keys(const Page& page);

  pg::Connection* primary_;
  Duration time_limit_{};
  const Collection& collection_;
  CollectionSource source_;
  std::vector<KeyColumn> key_;
  std::string key_list_;
  std::string row_list_;
  std::string read_sql_;
};

}  // namespace freshet::capture

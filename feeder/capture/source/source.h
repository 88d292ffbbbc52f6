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

/// Rows in the key's order, which is the primary's, under whatever collation the key has there.
struct Page {
  std::optional<Key> after;
  std::size_t limit = 0;
};

/// Reads one collection from the primary. The connection, the collection and its source must outlive it. Calls throw
/// `pg::Error`, but for errors that rows cause: those rows come back unfit. Not thread-safe.
class Source {
 public:
  /// Throws `UsageError` if the query's columns do not fit the collection.
  Source(pg::Connection& primary, const Collection& collection, const CollectionSource& source);

  /// A document for each key, if only an absent one. Keys must be distinct.
  std::vector<Document> read(std::span<const Key> keys);
  /// `read` in two halves, for a pipeline. After a row error, call `read`.
  pg::Query read_query(std::span<const Key> keys) const;
  std::vector<Document> read_result(std::span<const Key> keys, const pg::Result& result) const;

  struct Chunk {
    std::vector<Document> documents;
    std::optional<Key> next;  ///< where to go on; empty at the end
  };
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
  };

  std::string by_keys(std::string_view select_list) const;
  std::string renamed_to_key(std::string_view query) const;
  std::vector<pg::Param> key_arrays(std::span<const Key> keys) const;
  pg::Result select_page(std::string_view select_list, std::string_view from, std::vector<pg::Param> params,
                         const Page& page);
  std::vector<Key> keys_of(const pg::Result& result) const;
  std::vector<Document> documents_of(const pg::Result& result) const;
  std::vector<Key> candidate_keys(const Page& page);

  pg::Connection& primary_;
  const Collection& collection_;
  const CollectionSource& source_;
  std::vector<KeyColumn> key_;
  std::string key_list_;
  std::string row_list_;
  std::string read_sql_;
};

}  // namespace freshet::capture

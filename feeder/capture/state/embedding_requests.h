#pragma once

#include <map>

#include "common/pg/connection.h"
#include "common/pg/sql_text.h"
#include "feeder/capture/outbox/triggers.h"
#include "feeder/capture/source/document.h"

namespace freshet::capture {

/// Asks the workers for the vectors that one collection's documents lack. They answer with outbox rows of `watch()`.
/// The arguments of its constructor must outlive it. Not thread-safe.
class EmbeddingRequests {
 public:
  EmbeddingRequests(pg::Connection& connection, const Collection& collection)
      : connection_(connection), collection_(collection), watch_(embedding_watch_id(collection.name)) {}

  WatchId watch() const { return watch_; }
  /// Those that are `urgent` go before those of scans.
  void add(const Document& document, bool urgent);
  /// Call it before anything records that those documents need not be read again.
  void save();

 private:
  struct Unsaved {
    pg::ArrayText key_parts;
    pg::ArrayText texts;
  };

  pg::Connection& connection_;
  const Collection& collection_;
  WatchId watch_;
  std::map<std::pair<FieldIndex, bool>, Unsaved> unsaved_;  ///< by field and urgency
};

}  // namespace freshet::capture

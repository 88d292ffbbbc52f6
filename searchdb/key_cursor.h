#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/pg/connection.h"
#include "common/schema/key.h"

namespace freshet::searchdb {

/// Lists a collection's keys in the search DB, for a rescan to find those that have vanished from the primary. Every
/// key that has a document from the first call to the last comes at least once; some come twice, and erased ones may
/// come too. It holds no transaction, so the connection is free between calls. Not thread-safe.
class KeyCursor {
 public:
  KeyCursor(const Generation& generation, CollectionIndex collection)
      : generation_(generation.id), columns_(generation.columns), collection_(collection) {}

  /// The next few thousand keys, in no order, perhaps none. Empty at the end.
  std::optional<std::vector<Key>> next(pg::Connection& connection);

 private:
  bool read_tail(pg::Connection& connection, std::vector<Key>& keys);
  bool read_base(pg::Connection& connection, std::vector<Key>& keys);

  GenerationId generation_;
  std::uint32_t columns_;
  CollectionIndex collection_;
  std::uint32_t column_ = 0;
  std::optional<Sequence> tail_end_;  ///< where the column's log ended at the first look
  Sequence tail_next_{};
  std::optional<std::string> base_after_;  ///< set once the column's tail is read
};

}  // namespace freshet::searchdb

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/pg/connection.h"
#include "searchdb/tail.h"

namespace freshet::searchdb {

/// Reads one collection's documents from one column's log and base, a piece at a time and without a snapshot. A
/// document that no update touches after the first call comes exactly once, as it is. Any other may come in any state
/// that it has had, or a mix of them, or not at all.
class DocumentCursor {
 public:
  DocumentCursor(GenerationId generation, Column column, CollectionIndex collection)
      : generation_(generation), column_(column), collection_(collection) {}

  /// Some puts, possibly none. Empty at the end. Throws `FormatError` if the generation has been retired.
  std::optional<std::vector<Update>> next(pg::Connection& connection);
  /// It holds the collection's part of the log's tail.
  std::size_t memory() const { return tail_->memory(); }

 private:
  void read_tail(pg::Connection& connection);
  std::vector<Update> read_base(pg::Connection& connection);

  GenerationId generation_;
  Column column_;
  CollectionIndex collection_;
  std::optional<Tail> tail_{std::in_place};
  Sequence tail_next_{};
  std::optional<Sequence> tail_end_;
  std::optional<std::string> base_after_;  ///< set once the tail is read
  bool done_ = false;
  UpdateCodec codec_;
};

}  // namespace freshet::searchdb

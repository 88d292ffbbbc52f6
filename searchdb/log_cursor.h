#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "searchdb/log_reader.h"

namespace freshet::searchdb {

/// Reads a stretch of all columns of a generation, append by append. The connection must outlive it, and may be inside
/// a transaction. Calls throw `std::runtime_error` if the stretch has been trimmed. Not thread-safe.
class LogCursor {
 public:
  /// `from` and `to` have a sequence for each column.
  LogCursor(pg::Connection& connection, GenerationId generation, std::span<const Sequence> from,
            std::span<const Sequence> to);

  /// Moves to the next update, or at first to the first. False at the end.
  bool next();

  Column column() const { return static_cast<Column>(current_ - columns_.data()); }
  Sequence sequence() const { return current_->at; }
  /// Valid until the next move.
  std::string_view update() const;

 private:
  struct Reader {
    Sequence at{};
    Sequence end{};
    LogRows rows = {};
    std::size_t row = 0;  ///< that holds `at`, once `seek` has run
  };

  void seek(Reader& reader);

  pg::Connection& connection_;
  GenerationId generation_;
  std::vector<Reader> columns_;
  Reader* current_ = nullptr;
};

}  // namespace freshet::searchdb

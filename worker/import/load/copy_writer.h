#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "common/pg/connection.h"

namespace freshet::importing {

/// Sends rows to a table, a few megabytes in each `COPY`, so that the connection is free in between and a row that
/// PostgreSQL refuses can be found by sending less. The connection must outlive it, and be in a transaction.
class CopyWriter {
 public:
  using Refused = std::function<void(std::int64_t line, const pg::Error&)>;

  CopyWriter(pg::Connection& primary, Refused refused) : primary_(primary), refused_(std::move(refused)) {}

  /// The table and columns for the rows from now on, such as `t (a, b)`.
  void set_target(std::string target);

  /// The next value of the present row; nothing is null.
  void add(std::optional<std::string_view> value);
  void end_row(std::int64_t line);
  void discard_row() { buffer_.resize(starts_.back()); }
  void flush();

  /// Rows that PostgreSQL has taken.
  std::int64_t copied() const { return copied_; }

 private:
  pg::Connection& primary_;
  Refused refused_;
  std::string target_;
  std::string buffer_;
  std::vector<std::size_t> starts_ = {0};  ///< of each row in `buffer_`, and of the present one
  std::vector<std::int64_t> lines_;
  std::int64_t copied_ = 0;
};

}  // namespace freshet::importing

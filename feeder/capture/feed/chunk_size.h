#pragma once

#include <algorithm>
#include <cstddef>

#include "common/runtime/time.h"

namespace freshet::capture {

/// How many rows to read at once: enough to make a round trip worthwhile, and few enough that memory stays bounded
/// when documents are large, and that a bid does not wait long behind a scan.
class ChunkSize {
 public:
  std::size_t rows() const { return rows_; }

  void observe(std::size_t rows, std::size_t bytes, Duration took) {
    if (rows == 0) return;
    const std::size_t by_bytes = std::max(kBytes * rows / std::max(bytes, rows), std::size_t{1});
    const auto by_time = static_cast<std::size_t>(kTime * rows / std::max(took, Duration(1)));
    const std::size_t grown = rows >= rows_ ? rows_ * 2 : rows_;
    // A short read is mostly round trip, and says little about the time for a row.
    rows_ = std::min({grown, by_bytes, kMostRows, rows >= rows_ ? std::max(by_time, kRowsAtAnySpeed) : grown});
  }

 private:
  static constexpr std::size_t kBytes = 4 << 20;
  static constexpr Duration kTime = std::chrono::milliseconds(10);
  static constexpr std::size_t kRowsAtAnySpeed = 1000;
  static constexpr std::size_t kMostRows = 10'000;

  std::size_t rows_ = 64;
};

}  // namespace freshet::capture

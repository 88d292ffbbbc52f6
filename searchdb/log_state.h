#pragma once

#include <optional>
#include <vector>

#include "common/pg/connection.h"
#include "common/schema/watermark.h"

namespace freshet::searchdb {

/// Where all columns of a generation's log stand, for a reader that follows them together.
struct LogState {
  bool retired = false;
  std::int64_t revision = 0;  ///< differs once the generation's schema or state has changed
  std::optional<Watermark> watermark;
  // By column.
  std::vector<Sequence> folded;
  std::vector<Sequence> vouched;  ///< the watermark's
  std::vector<Sequence> ends;
};

/// Both are empty for an unknown generation, and work inside a transaction too.
std::optional<LogState> read_log_state(pg::Connection& connection, GenerationId generation);
std::optional<Schema> read_schema(pg::Connection& connection, GenerationId generation);

}  // namespace freshet::searchdb

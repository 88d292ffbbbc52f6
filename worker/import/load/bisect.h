#pragma once

#include <cstdint>
#include <functional>

#include "common/pg/connection.h"

namespace freshet::importing {

/// Rows `begin` up to `end`.
struct RowRange {
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

/// Applies all rows at once, under a savepoint. Where PostgreSQL refuses their data, it applies each half instead, down
/// to single rows. `refused` hears of every range that failed, largest first; other errors pass through.
void bisect(pg::Connection& primary, RowRange rows, const std::function<void(RowRange)>& apply,
            const std::function<void(RowRange, const pg::Error&)>& refused);

}  // namespace freshet::importing

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/runtime/time.h"

/// PostgreSQL's binary result format, for the types that `pg::Row` does not read.
namespace freshet::pg {

/// From a `timestamptz`, which counts microseconds since 2000. Empty if it is beyond what `WallTime` can hold.
std::optional<WallTime> from_postgres_time(std::int64_t microseconds);

/// The elements of a `text[]` of any number of dimensions, in order, as views into `bytes`.
std::vector<std::optional<std::string_view>> array_elements(std::string_view bytes);
/// The same as copies, with an empty one for each null.
std::vector<std::string> array_strings(std::string_view bytes);

}  // namespace freshet::pg

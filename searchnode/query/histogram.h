#pragma once

#include <cstdint>
#include <optional>

#include "searchnode/query/scalar_view.h"

namespace freshet::inline query {

/// Ranges of one width, side by side. They are numbered from the one that begins at `origin`.
struct Histogram {
  enum class Unit {
    number,       ///< `width` is of the field's own type
    microsecond,  ///< of a timestamp
    month,        ///< of a timestamp, in UTC, from January of the year 0
  };

  Unit unit = Unit::number;
  Scalar width = {};  ///< above 0
  std::int64_t origin = 0;

  /// The number of the range that holds a value. Null and the infinities lie in none.
  std::optional<std::int64_t> range_of(const ScalarView& value) const;
  /// Null if the field cannot hold it.
  Scalar start_of(std::int64_t range) const;

  bool operator==(const Histogram&) const = default;
};

}  // namespace freshet::inline query

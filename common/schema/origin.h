#pragma once

#include <compare>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

namespace freshet {

/// When the change behind an update was made, as far as the feeder can tell. It orders updates across collections,
/// columns and generations: by the poll that found them, and within a poll by transaction id, which is the order of
/// their commits unless they overlapped. Zero is before all others.
struct Origin {
  static constexpr std::uint64_t kUnknownXid = std::numeric_limits<std::uint64_t>::max();

  std::uint64_t poll = 0;  ///< the number of the first append after the poll began
  std::uint64_t xid = 0;

  auto operator<=>(const Origin&) const = default;
};

/// An encoded update with the field `origin` in front.
std::string with_origin(Origin origin, std::string_view update);
/// Zero if the encoded update has none.
Origin origin_of(std::string_view update);

}  // namespace freshet

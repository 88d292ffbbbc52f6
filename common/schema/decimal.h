#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace freshet {

inline constexpr int kMaxScale = 18;

/// A number in units of 10^-scale.
struct ScaledDecimal {
  std::int64_t floor = 0;  ///< the greatest count of units that is not above the number
  bool exact = true;       ///< false if digits were cut
};

/// Reads `-12.5`, `.5` or `1.25e3` with no detour through binary. Empty if it is no number or does not fit 64 bits.
std::optional<ScaledDecimal> parse_decimal(std::string_view text, int scale);

/// Appends the number plainly, with `scale` digits after the point.
void append_decimal(std::string& out, std::int64_t units, int scale);

}  // namespace freshet

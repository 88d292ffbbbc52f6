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

bool all_digits(std::string_view text);
/// Removes a leading sign, and tells whether it was a minus.
bool take_sign(std::string_view& text);
/// Removes a trailing exponent and gives it, or 0. Empty if it is malformed or, to bound the work, has over four
/// digits.
std::optional<int> take_exponent(std::string_view& text);

/// Reads `-12.5`, `.5` or `1.25e3` with no detour through binary. Empty if it is no number or does not fit 64 bits.
std::optional<ScaledDecimal> parse_decimal(std::string_view text, int scale);

/// Appends the number plainly, with `scale` digits after the point.
void append_decimal(std::string& out, std::int64_t units, int scale);

}  // namespace freshet

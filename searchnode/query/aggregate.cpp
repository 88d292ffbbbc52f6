#include "searchnode/query/aggregate.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

namespace freshet::inline query {
namespace {

using Limbs = std::vector<std::int64_t>;
__extension__ using Wide = unsigned __int128;

constexpr int kLimbBits = 32;
constexpr std::int64_t kLimbMask = (std::int64_t{1} << kLimbBits) - 1;
constexpr int kMantissaBits = std::numeric_limits<double>::digits;
/// The limb that holds the units. Those below it reach the last bit of the least double's mantissa.
constexpr int kUnitLimb = 36;
constexpr int kLimbs = kUnitLimb + 35;

/// Adds `term * 2^exponent`. The term must fit 128 bits after a shift to the start of a limb.
void add_shifted(Limbs& limbs, Int128 term, int exponent) {
  limbs.resize(kLimbs);
  const int bit = kUnitLimb * kLimbBits + exponent;
  term *= Int128{1} << (bit % kLimbBits);
  std::int64_t* limb = &limbs[bit / kLimbBits];
  for (int i = 0; i < 3; ++i, term >>= kLimbBits) {
    limb[i] += static_cast<std::int64_t>(term & kLimbMask);
  }
  limb[3] += static_cast<std::int64_t>(term);
}

/// Leaves every limb but the last in [0, 2^32).
Limbs carried(Limbs limbs) {
  limbs.resize(kLimbs);
  for (int i = 0; i + 1 < kLimbs; ++i) {
    limbs[i + 1] += limbs[i] >> kLimbBits;
    limbs[i] &= kLimbMask;
  }
  return limbs;
}

Wide joined_limbs(const Limbs& limbs, int first, int count) {
  Wide number = 0;
  for (int i = first + count - 1; i >= first; --i) {
    number = number << kLimbBits | static_cast<std::uint32_t>(limbs[i]);
  }
  return number;
}

}  // namespace

void ExactSum::add(Int128 term) {
  add_shifted(limbs, term, 0);
}

void ExactSum::add(double term) {
  if (!std::isfinite(term)) {
    infinite += term;
    return;
  }
  int exponent = 0;
  const double mantissa = std::ldexp(std::frexp(term, &exponent), kMantissaBits);
  add_shifted(limbs, static_cast<std::int64_t>(mantissa), exponent - kMantissaBits);
}

void ExactSum::add(const ExactSum& other) {
  limbs = carried(std::move(limbs));
  std::ranges::transform(limbs, carried(other.limbs), limbs.begin(), std::plus{});
  infinite += other.infinite;
}

Int128 ExactSum::integer() const {
  return static_cast<Int128>(joined_limbs(carried(limbs), kUnitLimb, 4));
}

double ExactSum::real() const {
  if (infinite != 0) {
    return infinite;
  }
  Limbs magnitude = carried(limbs);
  const bool negative = magnitude.back() < 0;
  if (negative) {
    std::ranges::transform(magnitude, magnitude.begin(), std::negate{});
    magnitude = carried(std::move(magnitude));
  }
  int first = kLimbs - 3;
  while (first > 0 && magnitude[first + 2] == 0) {
    --first;
  }
  // Three limbs have more bits than a double. Of the rest, rounding needs to know only whether any is set.
  const bool more = std::any_of(magnitude.begin(), magnitude.begin() + first, [](auto limb) { return limb != 0; });
  const auto leading = static_cast<double>(joined_limbs(magnitude, first, 3) | Wide{more});
  return std::ldexp(negative ? -leading : leading, (first - kUnitLimb) * kLimbBits);
}

}  // namespace freshet::inline query

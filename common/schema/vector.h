#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/schema/schema.h"

/// A vector field's `Value` is a string of little-endian numbers: a float for each dimension or, with `quantize`, a
/// `QuantizedHeader` and a signed byte for each.
namespace freshet {

inline constexpr std::uint32_t kMaxDimensions = 8192;
/// Above so many dimensions, a field has `quantize` unless it says otherwise.
inline constexpr std::uint32_t kMaxUnquantizedByDefault = 128;
/// Of a component. The product of two vectors then fits a float.
inline constexpr float kMaxMagnitude = 1e15F;

struct QuantizedHeader {
  float step = 0;             ///< a component is its byte times this
  std::uint32_t squares = 0;  ///< the sum of the bytes' squares
};

/// The size of every value of the field.
std::size_t vector_bytes(const Field& field);

/// Why these numbers are no vector of the field, as in "has 3 dimensions, not 4". Empty if they are one.
std::string vector_problem(const Field& field, std::span<const float> numbers);

/// The numbers have no `vector_problem`.
std::string encode_vector(const Field& field, std::span<const float> numbers);
/// `value` has `vector_bytes`.
std::vector<float> decode_vector(const Field& field, std::string_view value);

}  // namespace freshet

#include "common/schema/vector.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace freshet {

static_assert(std::endian::native == std::endian::little, "vectors are stored as they lie in memory");

std::size_t vector_bytes(const Field& field) {
  return field.quantize ? sizeof(QuantizedHeader) + field.dimensions : sizeof(float) * field.dimensions;
}

std::string vector_problem(const Field& field, std::span<const float> numbers) {
  if (numbers.size() != field.dimensions) {
    return fmt::format("has {} dimensions, not {}", numbers.size(), field.dimensions);
  }
  const auto bad = std::ranges::find_if(numbers, [](float number) { return !(std::abs(number) <= kMaxMagnitude); });
  if (bad == numbers.end()) return "";
  return std::isnan(*bad) ? "has a NaN" : fmt::format("has the number {}; the limit is {}", *bad, kMaxMagnitude);
}

std::string encode_vector(const Field& field, std::span<const float> numbers) {
  std::string value(vector_bytes(field), '\0');
  if (!field.quantize) {
    std::memcpy(value.data(), numbers.data(), value.size());
    return value;
  }
  float largest = 0;
  for (const float number : numbers) largest = std::max(largest, std::abs(number));
  QuantizedHeader header{.step = largest / INT8_MAX};
  const double steps_per_unit = largest > 0 ? INT8_MAX / double{largest} : 0;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const auto code = static_cast<int>(numbers[i] * steps_per_unit + std::copysign(0.5, numbers[i]));
    value[sizeof header + i] = static_cast<char>(code);
    header.squares += code * code;
  }
  std::memcpy(value.data(), &header, sizeof header);
  return value;
}

std::vector<float> decode_vector(const Field& field, std::string_view value) {
  std::vector<float> numbers(field.dimensions);
  if (!field.quantize) {
    std::memcpy(numbers.data(), value.data(), value.size());
    return numbers;
  }
  float step = 0;
  std::memcpy(&step, value.data(), sizeof step);
  std::ranges::transform(value.substr(sizeof(QuantizedHeader)), numbers.begin(),
                         [step](char code) { return static_cast<std::int8_t>(code) * step; });
  return numbers;
}

}  // namespace freshet

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

/// The inner loops of vector search. They are compiled for each instruction set and chosen at run time, and give the
/// same bits on every one.
namespace freshet::index {

/// So many sign codes lie interleaved: byte `b` of code `i` is at `b * kCodesPerBlock + i`.
inline constexpr std::size_t kCodesPerBlock = 64;
/// A table has an entry for each value of half a byte.
inline constexpr std::size_t kTableEntries = 16;

/// The dot product of `query` with each of the rows, which are as long. No partial sum may exceed 32 bits.
void dot_products(std::span<const std::int16_t> query, std::span<const std::int8_t* const> rows,
                  std::int32_t* products);

/// For each code of a block, the sum of what `tables` hold for its half bytes, the lower half first. Entries are below
/// 128, and no sum may exceed 16 bits.
void sum_tables(const std::uint8_t* block, std::size_t code_bytes, const std::uint8_t* tables, std::uint16_t* sums);

/// Bit `i` is set where `offsets[i] + factors[i] * (sums[i] * step + bias)` is not below `least`, for a whole block.
std::uint64_t reaching(const std::uint16_t* sums, const float* offsets, const float* factors, float step, float bias,
                       float least);

/// Multiplies by `signs`, then takes the Walsh-Hadamard transform, scaled to keep lengths. The size is a power of two,
/// from 64; `scratch` has as much room.
void hadamard(std::span<float> numbers, const float* signs, float* scratch);

}  // namespace freshet::index

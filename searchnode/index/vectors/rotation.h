#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace freshet::index {

/// A fixed rotation that looks random, so that the signs of a turned vector tell equally much in every dimension.
/// Checkpoints hold codes that were made with it, so it must never change. Not thread-safe.
class Rotation {
 public:
  explicit Rotation(std::uint32_t dimensions);

  /// Of a turned vector, which is padded to whole words of sign bits.
  static constexpr std::size_t size_for(std::uint32_t dimensions) { return (dimensions + 63) / 64 * 64; }

  /// Valid until the next call.
  std::span<const float> turn(std::span<const float> vector);

 private:
  std::vector<float> turned_;
  std::vector<float> scratch_;  ///< of the greatest power of two that fits
  std::vector<float> signs_;
};

}  // namespace freshet::index

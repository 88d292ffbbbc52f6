#include "searchnode/index/vectors/rotation.h"

#include <algorithm>
#include <bit>

#include "searchnode/index/vectors/kernels.h"

namespace freshet::index {
namespace {

constexpr std::size_t kRotationRounds = 4;

}  // namespace

Rotation::Rotation(std::uint32_t dimensions)
    : turned_(size_for(dimensions)),
      scratch_(std::bit_floor(turned_.size())),
      signs_(kRotationRounds * scratch_.size()) {
  std::uint64_t state = 0;
  for (float& sign : signs_) {
    state = state * 6364136223846793005U + 1442695040888963407U;  // Knuth's generator for MMIX
    sign = static_cast<float>(1 - 2 * static_cast<int>(state >> 63));
  }
}

// The transform needs a power of two, so the rounds take the two ends in turn, which overlap.
std::span<const float> Rotation::turn(std::span<const float> vector) {
  std::fill(std::ranges::copy(vector, turned_.begin()).out, turned_.end(), 0);
  const std::span<float> all(turned_);
  const std::size_t size = scratch_.size();
  for (std::size_t round = 0; round < kRotationRounds; ++round) {
    hadamard(round % 2 == 0 ? all.first(size) : all.last(size), &signs_[round * size], scratch_.data());
  }
  return all;
}

}  // namespace freshet::index

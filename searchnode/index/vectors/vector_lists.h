#pragma once

#include <span>
#include <vector>

#include "searchnode/index/vectors/centroids.h"
#include "searchnode/index/vectors/kernels.h"

namespace freshet::index {

/// A vector's place among those of its segment. They stand list by list.
using VectorEntry = std::uint32_t;
inline constexpr VectorEntry kNoEntry = ~VectorEntry{0};

/// An inverted file: each vector is listed under its nearest centroid, with a RaBitQ code of what is left of it.
///
/// For a vector `c + r`, the code is the signs `s` of `r`, turned by the `Rotation`. The product of `r` with any `v` is
/// then `factor * dot(turned v, s)`, give or take `0.6 * factor * |v|`. A search takes `v = query - c`, which is short
/// where it matters, and all that does not depend on the query is in `offset`. Immutable.
class VectorLists {
 public:
  /// Fewer vectors get no lists, and are scanned.
  static constexpr std::size_t kLeastVectors = 2048;

  struct Block {
    const std::uint8_t* codes;
    const float* offsets;
    const float* factors;
  };

  VectorLists() = default;
  /// Lists the values, and fills `order` with their positions, by entry. `origins` has each one's entry in `model`, or
  /// `kNoEntry`. While the model's centroids still stand for half of the values, they and its codes are kept.
  VectorLists(VectorSpace space, std::span<const char* const> values, const VectorLists& model,
              std::span<const VectorEntry> origins, std::vector<std::uint32_t>& order);

  const Centroids& centroids() const { return centroids_; }
  std::uint32_t size() const { return centroids_.size(); }
  /// A list ends where the next begins.
  VectorEntry first_entry(std::uint32_t list) const { return starts_[list]; }
  /// That of a list's entries from `kCodesPerBlock * block` on.
  Block block(std::uint32_t list, std::uint32_t block) const {
    const std::size_t slot = first_slots_[list] + block * kCodesPerBlock;
    return {&codes_[slot * code_bytes_], &offsets_[slot], &factors_[slot]};
  }

  std::size_t memory_bytes() const;
  void save(ArchiveWriter& out) const;
  void restore(ArchiveReader& in, VectorSpace space, std::size_t entries);

 private:
  class Encoder;

  /// Fills `first_slots_`, and returns the number of slots.
  std::size_t lay_out(VectorSpace space);
  std::uint32_t list_of(VectorEntry entry) const;
  std::size_t slot_of(std::uint32_t list, VectorEntry entry) const {
    return first_slots_[list] + entry - starts_[list];
  }
  /// The place of a code's first byte in `codes_`.
  std::size_t code_at(std::size_t slot) const {
    return slot / kCodesPerBlock * kCodesPerBlock * code_bytes_ + slot % kCodesPerBlock;
  }
  void copy_code(const VectorLists& model, std::size_t from, std::size_t slot);

  Centroids centroids_;
  std::uint32_t trained_ = 0;  ///< about how many of the vectors were there when the centroids were made
  std::size_t code_bytes_ = 0;
  std::vector<VectorEntry> starts_;
  std::vector<std::uint32_t> first_slots_;  ///< each list takes whole blocks
  std::vector<std::uint8_t> codes_;
  std::vector<float> offsets_;  ///< by slot
  std::vector<float> factors_;
};

}  // namespace freshet::index

#pragma once

#include <optional>
#include <vector>

#include "searchnode/index/vectors/vector_lists.h"

namespace freshet::index {

/// A query's dot product with every four signs, in seven bits each. It serves all segments.
class SignTables {
 public:
  explicit SignTables(std::span<const float> point);

  std::size_t code_bytes() const { return entries_.size() / (2 * kTableEntries); }
  const std::uint8_t* entries() const { return entries_.data(); }
  /// The product with a whole code is the sum of its entries times `step`, plus `bias`.
  float step() const { return step_; }
  float bias() const { return bias_; }

 private:
  std::vector<std::uint8_t> entries_;
  float step_ = 0;
  float bias_ = 0;
};

/// Goes through a segment's lists from the nearest on, and picks the vectors whose codes say that they may be close
/// enough. All that it is given must outlive it.
class ListReader {
 public:
  /// `deviations` is how far above its estimate a closeness is taken to reach, in standard deviations.
  ListReader(const VectorLists& lists, Metric metric, const VectorScorer& scorer, const SignTables& tables,
             float deviations);

  /// Moves on by a block of codes, and gives the number of vectors in it: 0 at the end.
  std::size_t next_block();
  /// Whether that block is the last of its list.
  bool ends_list() const { return entry_ + kCodesPerBlock >= end_; }
  /// Appends the block's entries whose closeness may be `least` or more.
  void pick(double least, std::vector<VectorEntry>& out) const;

 private:
  struct Ranked {
    float rank;
    float base;  ///< the closeness of the centroid
    std::uint32_t list;
  };

  bool next_list();
  /// Starts to bring the block after this one into the cache. Reading codes is bound by memory.
  void prefetch_next() const;

  const VectorLists& lists_;
  const VectorScorer& scorer_;
  const SignTables& tables_;
  float deviations_;
  std::vector<double> closeness_;  ///< of `Centroids::measure`
  std::vector<Ranked> unread_;     ///< a heap
  Ranked current_{};
  float bias_ = 0;
  VectorEntry entry_ = 0;
  VectorEntry end_ = 0;
};

}  // namespace freshet::index

#pragma once

#include <span>
#include <vector>

#include "searchnode/index/storage/archive.h"
#include "searchnode/index/vectors/vector_scorer.h"

namespace freshet::index {

/// The centres of the clusters that k-means finds among some vectors, quantized. Immutable.
class Centroids {
 public:
  Centroids() = default;
  /// The same for the same values, of which there are at least `count`.
  Centroids(VectorSpace space, std::span<const char* const> values, std::uint32_t count);

  std::uint32_t size() const { return values_.size() / space_.value_bytes(); }
  void read_point(std::uint32_t centroid, std::span<float> point) const { space_.read_point(value(centroid), point); }
  double squared_length(std::uint32_t centroid) const;

  /// Makes `closeness` minus half the squared distance to each.
  void measure(std::span<const float> point, std::vector<double>& closeness) const;
  /// `closeness` is scratch.
  std::uint32_t nearest(std::span<const float> point, std::vector<double>& closeness) const;

  std::size_t memory_bytes() const { return bytes_of(values_); }
  void save(ArchiveWriter& out) const { out.array(values_); }
  void restore(ArchiveReader& in, std::uint32_t dimensions);

 private:
  const char* value(std::uint32_t centroid) const { return &values_[centroid * space_.value_bytes()]; }
  void set(std::uint32_t centroid, std::span<const float> point);
  void improve(VectorSpace space, std::span<const char* const> sample);

  VectorSpace space_{.metric = Metric::l2, .quantize = true};
  std::vector<char> values_;
};

}  // namespace freshet::index

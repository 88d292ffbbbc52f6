#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/schema/vector.h"

namespace freshet::index {

/// All of a field that decides what its vectors mean.
struct VectorSpace {
  std::uint32_t dimensions = 0;
  Metric metric = Metric::cosine;
  bool quantize = false;

  static VectorSpace of(const Field& field) { return {field.dimensions, field.metric, field.quantize}; }
  std::size_t value_bytes() const {
    return quantize ? sizeof(QuantizedHeader) + dimensions : sizeof(float) * dimensions;
  }
  /// Where a value lies: for the cosine, at length 1.
  void read_point(const char* value, std::span<float> point) const;
};

/// Compares one vector with a field's values. It works in **closeness**, which rises with similarity and is linear in
/// the dot product: the cosine, the dot product, or minus half the squared distance. The same on every processor.
class VectorScorer {
 public:
  VectorScorer(VectorSpace space, std::span<const float> vector);

  std::span<const float> point() const { return point_; }
  double squared_length() const { return squared_length_; }

  void score(std::span<const char* const> values, double* closeness) const;

  double similarity(double closeness) const;
  /// A little below the closeness that has this similarity.
  double least_closeness(double similarity) const;

 private:
  void round_to_words();
  double score_floats(const char* value) const;

  VectorSpace space_;
  std::vector<float> point_;
  double squared_length_ = 0;
  // For quantized values.
  std::vector<std::int16_t> words_;
  double step_ = 0;
};

}  // namespace freshet::index

#pragma once

#include <algorithm>
#include <cstdint>

#include "searchnode/index/storage/doc_id.h"
#include "searchnode/query/text_plan.h"

namespace freshet::execute {

/// A score in fixed point. Sums of integers do not depend on their order, so a document scores the same by whichever
/// path it is reached, and a bound is exact enough to decide ties.
using Points = std::int64_t;
inline constexpr double kPointsPerUnit = 1 << 30;

/// The most that a document outside some list can score.
struct MaxScore {
  Points most = 0;
  index::DocId from = 0;  ///< none before this one gets quite so many

  void raise_to(MaxScore other) {
    if (other.most > most || (other.most == most && other.from < from)) *this = other;
  }
};

/// What is read for a score. With less than all, it is rounded up.
enum class Precision { lengths, frequencies, exact };

/// The points of one alternative. They rise with the frequency and fall with the length.
class Bm25 {
 public:
  Bm25(const TextPlan::FieldScoring& field, float weight, bool constant)
      : scale_(weight > 0 ? std::min(weight, kMaxWeight) * kPointsPerUnit : 0),
        fixed_(constant ? 0 : field.k1 * (1 - double{field.b})),
        per_token_(constant || !(field.average_length > 0) ? 0 : double{field.k1} * field.b / field.average_length),
        max_tf_(field.b == TextPlan::FieldScoring::kCountOnce ? 1 : UINT32_MAX) {}

  bool is_constant() const { return fixed_ == 0 && per_token_ == 0; }
  bool counts_once() const { return max_tf_ == 1; }
  Points max_score() const { return static_cast<Points>(scale_); }
  /// `tf` is not 0.
  Points operator()(std::uint32_t tf, std::uint32_t length) const {
    tf = std::min(tf, max_tf_);
    return static_cast<Points>(scale_ * (tf / (tf + (fixed_ + per_token_ * length))));
  }

 private:
  static constexpr float kMaxWeight = 1e6;

  double scale_;
  double fixed_;
  double per_token_;
  std::uint32_t max_tf_;
};

}  // namespace freshet::execute

#include "searchnode/rewrite/ranking.h"

#include <algorithm>
#include <cmath>

namespace freshet::rewrite {

double idf(std::uint64_t matching, std::uint64_t documents) {
  const auto with = static_cast<double>(std::min(matching, documents));
  return std::log(1 + (static_cast<double>(documents) - with + 0.5) / (with + 0.5));
}

float saturated(double score, const TextPlan& plan, FieldIndex field) {
  return static_cast<float>(score * (1 + std::ranges::find(plan.fields, field, &TextPlan::FieldScoring::field)->k1));
}

std::vector<TextPlan::FieldScoring> field_scoring(std::span<const FieldIndex> fields, const TermStats& sizes) {
  std::vector<TextPlan::FieldScoring> scoring;
  for (std::size_t i = 0; i < std::min(fields.size(), sizes.fields.size()); ++i) {
    const auto [documents, length] = sizes.fields[i];
    const double average = documents == 0 ? 1 : static_cast<double>(length) / static_cast<double>(documents);
    const bool title = average <= kLongestTitle;
    scoring.push_back({.field = fields[i],
                       .average_length = static_cast<float>(average),
                       .k1 = static_cast<float>(title ? kTitleLengthEffect : kSaturation),
                       .b = title ? TextPlan::FieldScoring::kCountOnce : static_cast<float>(kLengthEffect)});
  }
  return scoring;
}

}  // namespace freshet::rewrite

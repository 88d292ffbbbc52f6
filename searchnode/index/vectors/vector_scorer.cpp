#include "searchnode/index/vectors/vector_scorer.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>

#include "searchnode/index/vectors/kernels.h"

namespace freshet::index {
namespace {

/// In four sums side by side, which the compiler may keep in one register without changing the result.
template <typename Term>
double sum_of(std::size_t size, Term term) {
  std::array<double, 4> sums{};
  std::size_t i = 0;
  for (; i + sums.size() <= size; i += sums.size()) {
    for (std::size_t lane = 0; lane < sums.size(); ++lane) sums[lane] += term(i + lane);
  }
  for (; i < size; ++i) sums[0] += term(i);
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

double sum_of_squares(std::span<const float> numbers) {
  return sum_of(numbers.size(), [&](std::size_t i) { return double{numbers[i]} * numbers[i]; });
}

void make_unit(std::span<float> numbers) {
  if (const double squares = sum_of_squares(numbers); squares > 0) {
    const double scale = 1 / std::sqrt(squares);
    for (float& number : numbers) number = static_cast<float>(number * scale);
  }
}

QuantizedHeader header_of(const char* value) {
  QuantizedHeader header;
  std::memcpy(&header, value, sizeof header);
  return header;
}

const std::int8_t* codes_of(const char* value) {
  return reinterpret_cast<const std::int8_t*>(value + sizeof(QuantizedHeader));
}

}  // namespace

void VectorSpace::read_point(const char* value, std::span<float> point) const {
  if (!quantize) {
    std::memcpy(point.data(), value, value_bytes());
    if (metric == Metric::cosine) make_unit(point);
    return;
  }
  const auto [step, squares] = header_of(value);
  const float unit = metric == Metric::cosine && squares > 0 ? 1 / std::sqrt(static_cast<float>(squares)) : step;
  std::transform(codes_of(value), codes_of(value) + dimensions, point.begin(),
                 [unit](std::int8_t code) { return code * unit; });
}

VectorScorer::VectorScorer(VectorSpace space, std::span<const float> vector)
    : space_(space), point_(vector.begin(), vector.end()) {
  if (space.metric == Metric::cosine) make_unit(point_);
  squared_length_ = sum_of_squares(point_);
  if (space.quantize) round_to_words();
}

void VectorScorer::round_to_words() {
  float largest = 0;
  for (const float number : point_) largest = std::max(largest, std::abs(number));
  // No sum of products exceeds the product of the two lengths, which thus keeps them within 32 bits.
  const double longest_words = 2e9 / (-INT8_MIN * std::sqrt(space_.dimensions));
  step_ = std::max(double{largest} / INT16_MAX, std::sqrt(squared_length_) / longest_words);
  const double steps_per_unit = step_ > 0 ? 1 / step_ : 0;
  words_.resize(point_.size());
  std::int64_t squares = 0;
  for (std::size_t i = 0; i < point_.size(); ++i) {
    words_[i] = static_cast<std::int16_t>(point_[i] * steps_per_unit + std::copysign(0.5, point_[i]));
    squares += words_[i] * words_[i];
  }
  squared_length_ = static_cast<double>(squares) * step_ * step_;
}

double VectorScorer::score_floats(const char* value) const {
  const auto at = [value](std::size_t i) {
    float number = 0;
    std::memcpy(&number, value + i * sizeof number, sizeof number);
    return double{number};
  };
  const std::size_t size = point_.size();
  if (space_.metric == Metric::l2) {
    return -sum_of(size, [&](std::size_t i) { return (at(i) - point_[i]) * (at(i) - point_[i]); }) / 2;
  }
  const double product = sum_of(size, [&](std::size_t i) { return at(i) * point_[i]; });
  if (space_.metric == Metric::dot || product == 0) return product;
  return product / std::sqrt(squared_length_ * sum_of(size, [&](std::size_t i) { return at(i) * at(i); }));
}

void VectorScorer::score(std::span<const char* const> values, double* closeness) const {
  if (!space_.quantize) {
    std::ranges::transform(values, closeness, [this](const char* value) { return score_floats(value); });
    return;
  }
  constexpr std::size_t kRows = 64;
  std::array<const std::int8_t*, kRows> rows;
  std::array<std::int32_t, kRows> products;
  for (std::size_t first = 0; first < values.size(); first += kRows) {
    const std::size_t count = std::min(kRows, values.size() - first);
    std::ranges::transform(values.subspan(first, count), rows.begin(), codes_of);
    dot_products(words_, {rows.data(), count}, products.data());
    for (std::size_t i = 0; i < count; ++i) {
      const auto [step, squares] = header_of(values[first + i]);
      const double product = products[i] * step_;
      if (space_.metric == Metric::cosine) {
        closeness[first + i] = product == 0 ? 0 : product / std::sqrt(squared_length_ * squares);
      } else {
        const double lengths = space_.metric == Metric::l2 ? squared_length_ + double{step} * step * squares : 0;
        closeness[first + i] = product * step - lengths / 2;
      }
    }
  }
}

double VectorScorer::similarity(double closeness) const {
  switch (space_.metric) {
    case Metric::cosine:
      return std::clamp(closeness, -1.0, 1.0) + 0.0;
    case Metric::l2:
      return 1 / (1 + std::sqrt(std::max(0.0, -2 * closeness)));
    default:
      return closeness + 0.0;
  }
}

double VectorScorer::least_closeness(double similarity) const {
  constexpr double kSlack = 1e-9;
  if (space_.metric != Metric::l2) return similarity - kSlack;
  if (similarity <= 0) return -std::numeric_limits<double>::infinity();
  const double distance = (1 + kSlack) / similarity - 1;
  return -distance * distance / 2;
}

}  // namespace freshet::index

#include "searchnode/index/vectors/centroids.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <random>

namespace freshet::index {
namespace {

constexpr std::size_t kSamplesPerCentroid = 32;
constexpr int kLloydRounds = 6;

}  // namespace

Centroids::Centroids(VectorSpace space, std::span<const char* const> values, std::uint32_t count) {
  space_.dimensions = space.dimensions;
  values_.resize(count * space_.value_bytes());
  // Not std::shuffle, whose result differs between libraries.
  std::vector<const char*> sample(values.begin(), values.end());
  const std::size_t wanted = std::min(sample.size(), count * kSamplesPerCentroid);
  std::minstd_rand random(count);
  for (std::size_t i = 0; i < wanted; ++i) std::swap(sample[i], sample[i + random() % (sample.size() - i)]);
  sample.resize(wanted);

  std::vector<float> point(space.dimensions);
  for (std::uint32_t centroid = 0; centroid < count; ++centroid) {
    space.read_point(sample[centroid], point);
    set(centroid, point);
  }
  for (int round = 0; round < kLloydRounds; ++round) improve(space, sample);
}

void Centroids::set(std::uint32_t centroid, std::span<const float> point) {
  const std::string encoded = encode_vector({.dimensions = space_.dimensions, .quantize = true}, point);
  std::ranges::copy(encoded, &values_[centroid * encoded.size()]);
}

// A centroid that draws no vector stays where it is. Its list is empty, and costs a search one dot product.
void Centroids::improve(VectorSpace space, std::span<const char* const> sample) {
  const std::size_t dimensions = space.dimensions;
  std::vector<float> sums(size() * dimensions);
  std::vector<std::uint32_t> counts(size());
  std::vector<float> point(dimensions);
  std::vector<double> closeness;
  for (const char* value : sample) {
    space.read_point(value, point);
    const std::uint32_t centroid = nearest(point, closeness);
    ++counts[centroid];
    float* sum = &sums[centroid * dimensions];
    std::transform(point.begin(), point.end(), sum, sum, std::plus{});
  }
  for (std::uint32_t centroid = 0; centroid < size(); ++centroid) {
    if (counts[centroid] > 0) {
      std::ranges::transform(std::span(sums).subspan(centroid * dimensions, dimensions), point.begin(),
                             [count = static_cast<float>(counts[centroid])](float sum) { return sum / count; });
      set(centroid, point);
    }
  }
}

double Centroids::squared_length(std::uint32_t centroid) const {
  QuantizedHeader header;
  std::memcpy(&header, value(centroid), sizeof header);
  return double{header.step} * header.step * header.squares;
}

void Centroids::measure(std::span<const float> point, std::vector<double>& closeness) const {
  const VectorScorer scorer(space_, point);
  closeness.resize(size());
  std::array<const char*, 64> some;
  for (std::size_t first = 0; first < closeness.size(); first += some.size()) {
    const std::size_t count = std::min(some.size(), closeness.size() - first);
    for (std::size_t i = 0; i < count; ++i) some[i] = value(first + i);
    scorer.score({some.data(), count}, &closeness[first]);
  }
}

std::uint32_t Centroids::nearest(std::span<const float> point, std::vector<double>& closeness) const {
  measure(point, closeness);
  return std::ranges::max_element(closeness) - closeness.begin();
}

void Centroids::restore(ArchiveReader& in, std::uint32_t dimensions) {
  space_.dimensions = dimensions;
  in.array(values_);
  in.require(values_.size() % space_.value_bytes() == 0, "centroids have the wrong size");
}

}  // namespace freshet::index

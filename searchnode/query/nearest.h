#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "searchnode/query/filter.h"
#include "searchnode/query/text_plan.h"

namespace freshet::inline query {

/// The most documents that one search takes by meaning.
inline constexpr std::uint32_t kMaxNeighbours = 10'000;

/// Asks for the documents whose vectors are most similar to one.
struct NearestRequest {
  FieldIndex field = 0;
  std::vector<float> vector = {};
  std::uint32_t count = 0;
  std::optional<double> min_similarity = {};
  bool exact = false;
  double effort = 1;                      ///< scales how much of an index is read
  std::optional<FieldRef> distinct = {};  ///< documents that share a value of it count once

  bool operator==(const NearestRequest&) const = default;
};

struct Neighbour {
  Key key = {};
  double similarity = 0;
  Scalar group = {};  ///< its value of `NearestRequest::distinct`
  double score = 0;   ///< what it adds to the score of the words, once that is decided

  bool operator==(const Neighbour&) const = default;
};

struct Cut {
  std::size_t counted = 0;                ///< the groups that were kept, and the documents of none
  std::optional<double> next_similarity;  ///< of the first that was dropped, if any
};

/// Orders them, the most similar first and ties by key, and keeps all before the first that would be one more than
/// `count`.
Cut keep_nearest(std::vector<Neighbour>& neighbours, std::uint32_t count);

/// The plan by which a neighbour scores for the words that it has: none is required.
TextPlan with_optional_words(TextPlan plan);

/// Null if it is none of them.
const Neighbour* find_neighbour(const std::vector<Neighbour>& by_key, const Key& key);

}  // namespace freshet::inline query

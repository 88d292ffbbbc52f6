#pragma once

#include <optional>
#include <string>

#include "searchnode/query/nearest.h"

namespace freshet::parse {

/// How a neighbour's similarity becomes a score beside that of the words: `(similarity - floor) * scale`. A cursor
/// keeps it, as it keeps the plan.
struct Blend {
  double share = 1;  ///< of meaning; at 1 there are no words, and the score is the similarity
  std::uint32_t neighbours = 0;
  double floor = 0;
  double scale = 1;

  bool operator==(const Blend&) const = default;
};

/// The part of a search that goes by vectors.
struct Meaning {
  NearestRequest nearest;  ///< with `like`, its vector is still to be read
  Blend blend;
  bool is_scaled = false;  ///< `floor` and `scale` are known
  std::string problem;     ///< if not empty, why the search goes by words alone

  bool is_used() const { return problem.empty(); }
};

}  // namespace freshet::parse

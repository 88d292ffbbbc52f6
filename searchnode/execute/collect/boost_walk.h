#pragma once

#include <optional>
#include <vector>

#include "searchnode/execute/boost_bound.h"
#include "searchnode/execute/segment_query.h"

namespace freshet::execute {

/// Lists a segment's documents from the most boosted down, along the value order of the field that the boost depends on
/// most. Popularity has a long tail, so a few thousand documents leave a much lower bound on all the others. All that
/// it is given must outlive it.
class BoostWalk {
 public:
  /// Empty if no field's order would lower the bound.
  static std::optional<BoostWalk> plan(const MatchRules& rules, const Segment& segment);

  /// The documents that the order is wrong about. They come before all others, and count as listed.
  const index::DocSet* moved() const { return rest_.values->moved(); }
  /// The next documents in the order, among which may be moved ones. Empty at its end.
  Docs next(std::size_t count);
  /// No document that is still to be listed gets a greater factor.
  double max_factor() const { return max_boost(*rules_->query.boost, rules_->collection, *segment_, rest_); }

 private:
  BoostWalk(const MatchRules& rules, const Segment& segment, const index::DocValues& values, bool descending)
      : rules_(&rules),
        segment_(&segment),
        docs_(values.order()->around({})),
        descending_(descending),
        rest_{&values} {}

  const MatchRules* rules_;
  const Segment* segment_;
  Docs docs_;
  bool descending_;
  KnownRange rest_;
};

}  // namespace freshet::execute

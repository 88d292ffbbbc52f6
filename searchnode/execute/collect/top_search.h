#pragma once

#include "searchnode/execute/collect/order_walk.h"

namespace freshet::execute {

/// Finds a segment's best hits while looking at as few of its matches as the order allows. All that it is given must
/// outlive it.
class TopSearch {
 public:
  TopSearch(const ColumnQuery& query, SegmentQuery& matcher, std::uint32_t segment, TopHits& top);

  /// Whether it is likely to cost much less than scoring every match.
  bool is_shortcut() const;
  void run();

 private:
  bool prunes_by_score() const;
  /// Offers the documents that are likely to score best, and tells whether no other can be a hit.
  bool champions_suffice();
  void scan();
  /// The points that a document needs from `doc` on.
  Points floor_from(DocId doc) const;

  const ColumnQuery& query_;
  SegmentQuery& matcher_;
  std::uint32_t segment_;
  TopHits& top_;
  const HitOrder& order_;
  std::optional<OrderWalk> walk_;
  Points least_floor_ = 0;
};

}  // namespace freshet::execute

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
  /// Offers the documents whose text is likely to score best, and gives the most that any other gets for its text.
  MaxScore offer_champions();
  /// Offers the most boosted documents, and tells whether no other can be a hit.
  bool most_boosted_suffice(Points most);
  /// Offers those that match and have not been offered. They ascend.
  void offer_early(std::span<DocId> docs, SegmentQuery::Origin origin, std::vector<DocId>& offered);
  std::span<DocId> not_offered(std::span<DocId> docs) const;
  void scan();
  /// The points that a document's text needs from `doc` on.
  Points floor_from(DocId doc) const;

  const ColumnQuery& query_;
  SegmentQuery& matcher_;
  std::uint32_t segment_;
  TopHits& top_;
  const HitOrder& order_;
  std::optional<OrderWalk> walk_;
  double max_factor_ = 1;       ///< of the boost, for the documents that have not been offered
  std::vector<DocId> offered_;  ///< ahead of the scan; ascending
};

}  // namespace freshet::execute

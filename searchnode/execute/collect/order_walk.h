#pragma once

#include <optional>

#include "searchnode/execute/collect/top_hits.h"

namespace freshet::execute {

/// Browsing: with no text, a segment's documents can be tested in the order of the leading sort key, until enough have
/// passed. All that it is given must outlive it.
class OrderWalk {
 public:
  /// Empty where there is no such order, or scanning the matches is likely to be cheaper.
  static std::optional<OrderWalk> plan(const ColumnQuery& query, SegmentQuery& matcher, std::uint32_t segment,
                                       TopHits& top);

  /// False if it gave up, having offered only some of the hits.
  bool run();

 private:
  OrderWalk(SegmentQuery& matcher, std::uint32_t segment, TopHits& top)
      : matcher_(matcher), segment_(segment), top_(top), order_(top.order()) {}

  bool find_stretches(const ColumnQuery& query);
  void find_projection();
  /// What testing so many documents costs, where testing one without a projection costs 1.
  std::size_t cost_of(std::size_t documents) const;
  /// Offers the documents at [at, at + count) of the walk, and tells whether nothing after them can be a hit.
  bool offer_stretch(std::size_t at, std::size_t count);
  bool has_moved(DocId doc) const;
  void offer_moved();

  SegmentQuery& matcher_;
  std::uint32_t segment_;
  TopHits& top_;
  const HitOrder& order_;
  const index::DocValues* values_ = nullptr;  ///< null: the documents themselves, from the last key down
  // The walk goes through one of these two, and then the third.
  Docs valued_;
  DocId keys_end_ = 0;
  Docs nulls_;
  std::shared_ptr<const index::Projection> projection_;  ///< of the filter's leading test
  std::array<const index::DocSet*, 2> moved_ = {};       ///< what the order and the projection are wrong about
};

}  // namespace freshet::execute

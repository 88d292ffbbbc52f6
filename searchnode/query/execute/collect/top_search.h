#pragma once

#include "searchnode/query/execute/collect/top_hits.h"

namespace freshet::execution {

/// Finds a segment's best hits while looking at as few of its matches as the order allows. All that it is given must
/// outlive it.
class TopSearch {
 public:
  TopSearch(const ColumnQuery& query, SegmentQuery& matcher, std::uint32_t segment, TopHits& top);

  /// Whether it is likely to cost much less than scoring every match.
  bool is_shortcut() const;
  void run();

 private:
  /// Stretches of an order, to be walked one after the other.
  struct Route {
    const index::FieldValues* values = nullptr;  ///< null: the documents themselves, from the last key down
    Docs valued;
    DocId keys_end = 0;
    Docs nulls;
    std::size_t budget = 0;  ///< of documents, beyond which scanning would have been cheaper
  };

  bool prunes_by_score() const;
  void scan();
  /// The points that a document needs from `doc` on.
  Points floor_from(DocId doc) const;

  std::optional<Route> find_route() const;
  /// False if it gave up.
  bool walk(const Route& route);
  /// Offers a stretch of the route, and tells whether nothing after it can be a hit.
  bool offer_stretch(const Route& route, std::span<DocId> docs, bool ties_ascend);

  const ColumnQuery& query_;
  SegmentQuery& matcher_;
  std::uint32_t segment_;
  TopHits& top_;
  const HitOrder& order_;
  std::optional<Route> route_;
};

}  // namespace freshet::execution

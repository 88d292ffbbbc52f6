#pragma once

#include <vector>

#include "searchnode/execute/collect/hit_order.h"
#include "searchnode/execute/segment_query.h"

namespace freshet::execute {

class GroupIds;

/// The first `limit` of the candidates that it is offered, in a heap with the worst on top.
class TopHits {
 public:
  TopHits(const HitOrder& order, std::size_t limit) : order_(order), limit_(limit) {
    heap_.reserve(std::min(limit, kRunSize));
  }

  /// Keeps only the first candidate of each group. `groups` must outlive it.
  void keep_one_of_each(GroupIds& groups) { groups_ = &groups; }

  const HitOrder& order() const { return order_; }
  std::size_t limit() const { return limit_; }
  /// The one to beat, or null while there is room.
  const Candidate* worst() const { return limit_ != 0 && heap_.size() == limit_ ? &heap_.front() : nullptr; }

  /// `docs` are matches, at most `kRunSize`. They are overwritten.
  void offer(SegmentQuery& query, std::uint32_t segment, std::span<DocId> docs);
  void offer(Candidate candidate);
  /// Takes back what a segment has offered, which must then offer all that again.
  void forget(std::uint32_t segment);

  std::vector<Candidate> in_order() &&;

 private:
  /// Those that may still be hits, by their leading value or by a bound on their score.
  std::span<DocId> keep_competitive(SegmentQuery& query, std::uint32_t segment, std::span<DocId> docs,
                                    std::optional<Precision> precision) const;
  /// Offers the documents with the highest bounds, and gives those of the others that may still be hits.
  std::span<DocId> offer_likeliest(SegmentQuery& query, std::uint32_t segment, std::span<DocId> docs);
  void offer_scored(SegmentQuery& query, std::uint32_t segment, Docs docs);

  auto by_order() const {
    return [this](const Candidate& a, const Candidate& b) { return order_.precedes(a, b); };
  }

  /// Sets the candidate's group. If that has a place already, the better of the two gets it.
  bool shares_a_place(Candidate& candidate);

  const HitOrder& order_;
  std::size_t limit_;
  std::vector<Candidate> heap_;
  GroupIds* groups_ = nullptr;
};

}  // namespace freshet::execute

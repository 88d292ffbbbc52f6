#include "searchnode/execute/collect/top_hits.h"

#include <algorithm>

#include "searchnode/execute/collect/group_ids.h"

namespace freshet::execute {

void TopHits::offer(SegmentQuery& query, std::uint32_t segment, std::span<DocId> docs) {
  if (docs.empty() || limit_ == 0) {
    return;
  }
  PerDoc<double> scores;
  PerDoc<std::int64_t> ranks;
  const SortKey& lead = order_.lead();
  const bool score_leads = lead.by == SortKey::By::score;
  // Scores, and positions above all, are worked out only for documents that still have a chance without them.
  if (worst() != nullptr && order_.uses_score() &&
      (!score_leads || (lead.descending && query.text().reads_positions()))) {
    if (score_leads) {
      query.score(docs, Precision::upper_bound, scores.data());
    }
    order_.find_ranks(segment, docs, scores.data(), ranks.data());
    docs = docs.first(keep_where(docs, [&, last = worst()->rank](std::size_t i) { return ranks[i] <= last; }));
  }
  if (order_.uses_score() && !docs.empty()) {
    query.score(docs, Precision::exact, scores.data());
  }
  order_.find_ranks(segment, docs, scores.data(), ranks.data());
  std::int64_t last = worst() != nullptr ? worst()->rank : index::kGreatest;
  for (std::size_t i = 0; i < docs.size(); ++i) {
    if (ranks[i] <= last) {
      offer({ranks[i], order_.uses_score() ? scores[i] : 0, {segment, docs[i]}});
      last = worst() != nullptr ? worst()->rank : last;
    }
  }
}

bool TopHits::shares_a_place(Candidate& candidate) {
  candidate.group = groups_->id_of(candidate.address);
  const auto holder = std::ranges::find(heap_, candidate.group, &Candidate::group);
  if (holder == heap_.end()) {
    return false;
  }
  if (order_.precedes(candidate, *holder)) {
    *holder = candidate;
    std::make_heap(heap_.begin(), heap_.end(), by_order());
  }
  return true;
}

void TopHits::offer(Candidate candidate) {
  if (limit_ == 0 || (worst() != nullptr && !order_.precedes(candidate, *worst())) || !order_.is_unseen(candidate) ||
      (groups_ != nullptr && shares_a_place(candidate))) {
    return;
  }
  if (worst() != nullptr) {
    std::pop_heap(heap_.begin(), heap_.end(), by_order());
    heap_.pop_back();
  }
  heap_.push_back(candidate);
  std::push_heap(heap_.begin(), heap_.end(), by_order());
}

void TopHits::forget(std::uint32_t segment) {
  std::erase_if(heap_, [=](const Candidate& candidate) { return candidate.address.segment == segment; });
  std::make_heap(heap_.begin(), heap_.end(), by_order());
}

std::vector<Candidate> TopHits::in_order() && {
  std::sort_heap(heap_.begin(), heap_.end(), by_order());
  return std::move(heap_);
}

}  // namespace freshet::execute

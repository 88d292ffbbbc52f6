#include "searchnode/execute/collect/top_hits.h"

#include <algorithm>

#include "searchnode/execute/collect/group_ids.h"

namespace freshet::execute {

/// So few are as quickly scored as bounded.
constexpr std::size_t kFewDocs = 8;

void TopHits::offer(SegmentQuery& query, std::uint32_t segment, std::span<DocId> docs) {
  if (docs.empty() || limit_ == 0) {
    return;
  }
  // Scores, and positions above all, are worked out only for documents that still have a chance without them.
  if (order_.lead().by != SortKey::By::score) {
    if (order_.uses_score()) docs = keep_competitive(query, segment, docs, std::nullopt);
  } else if (order_.lead().descending && query.text().has_words()) {
    if (worst() == nullptr && docs.size() > 4 * limit_) {
      docs = offer_likeliest(query, segment, docs);
    } else if (docs.size() > kFewDocs) {
      docs = keep_competitive(query, segment, docs, Precision::lengths);
    }
    if (query.text().reads_positions()) docs = keep_competitive(query, segment, docs, Precision::frequencies);
  }
  offer_scored(query, segment, docs);
}

std::span<DocId> TopHits::keep_competitive(SegmentQuery& query, std::uint32_t segment, std::span<DocId> docs,
                                           std::optional<Precision> precision) const {
  if (worst() == nullptr || docs.empty()) return docs;
  PerDoc<double> scores;
  PerDoc<std::int64_t> ranks;
  if (precision) query.score(docs, *precision, scores.data());
  order_.find_ranks(segment, docs, scores.data(), ranks.data());
  return docs.first(keep_where(docs, [&, last = worst()->rank](std::size_t i) { return ranks[i] <= last; }));
}

std::span<DocId> TopHits::offer_likeliest(SegmentQuery& query, std::uint32_t segment, std::span<DocId> docs) {
  PerDoc<double> bounds;
  query.score(docs, Precision::lengths, bounds.data());
  PerDoc<double> sorted;
  std::copy_n(bounds.begin(), docs.size(), sorted.begin());
  std::nth_element(sorted.begin(), sorted.begin() + 2 * limit_, sorted.begin() + docs.size(), std::greater{});
  const double least = sorted[2 * limit_];

  PerDoc<DocId> copy;
  std::ranges::copy(docs, copy.begin());
  const std::span<DocId> all(copy.data(), docs.size());
  offer_scored(query, segment, all.first(keep_where(all, [&](std::size_t i) { return bounds[i] >= least; })));
  const double needed = worst() != nullptr ? worst()->score : 0;
  return docs.first(keep_where(docs, [&](std::size_t i) { return bounds[i] < least && bounds[i] >= needed; }));
}

void TopHits::offer_scored(SegmentQuery& query, std::uint32_t segment, Docs docs) {
  PerDoc<double> scores;
  PerDoc<std::int64_t> ranks;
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
  const auto incumbent = std::ranges::find(heap_, candidate.group, &Candidate::group);
  if (incumbent == heap_.end()) {
    return false;
  }
  if (order_.precedes(candidate, *incumbent)) {
    *incumbent = candidate;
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

#include "searchnode/execute/collect/group_table.h"

#include <algorithm>
#include <numeric>

#include "searchnode/execute/collect/group_details.h"

namespace freshet::execute {
namespace {

/// `TopHits` looks through all that it holds for a candidate's group.
constexpr std::size_t kMostHitsWithoutHeads = 256;

bool value_precedes(const ScalarView& a, const ScalarView& b) {
  return compare_views(a, b) < 0;
}

}  // namespace

GroupTable::GroupTable(const ReadView& view, const ColumnQuery& query, TopHits& top)
    : view_(view),
      query_(query),
      grouping_(*query.group_by),
      top_(top),
      ids_(view.state(query.collection), grouping_),
      keeps_heads_(query.after || grouping_.list || query.limit > kMostHitsWithoutHeads) {
  if (!keeps_heads_) {
    top.keep_one_of_each(ids_);
  }
}

void GroupTable::begin(std::uint32_t segment, std::size_t expected) {
  counted_ = true;
  segment_ = segment;
  ids_.expect(segment, expected);
}

const std::uint32_t* GroupTable::identify(Docs docs) {
  ids_.identify(segment_, docs, run_.data());
  return run_.data();
}

const std::uint32_t* GroupTable::add(SegmentQuery& query, Docs docs) {
  query.deadline().spend(2 * docs.size());
  identify(docs);
  counts_.resize(ids_.size());
  if (keeps_heads_) {
    keep_heads(query, docs);
  } else {
    for (const std::uint32_t group : std::span(run_).first(docs.size())) {
      ++counts_[group];
    }
  }
  return run_.data();
}

void GroupTable::keep_heads(SegmentQuery& query, Docs docs) {
  const HitOrder& order = top_.order();
  PerDoc<double> scores{};
  PerDoc<std::int64_t> ranks;
  query.deadline().spend(6 * docs.size());
  if (order.uses_score()) {
    query.score(docs, Precision::exact, scores.data());
  }
  order.find_ranks(segment_, docs, scores.data(), ranks.data());
  heads_.resize(ids_.size());
  for (std::size_t i = 0; i < docs.size(); ++i) {
    const Candidate candidate{ranks[i], scores[i], {segment_, docs[i]}};
    if (counts_[run_[i]]++ == 0 || order.precedes(candidate, heads_[run_[i]])) {
      heads_[run_[i]] = candidate;
    }
  }
}

std::vector<std::uint32_t> GroupTable::finish(ColumnResult& result) {
  counts_.resize(ids_.size());
  result.total = counts_.size() - std::ranges::count(counts_, 0U);
  offer_heads();
  return grouping_.list ? list(result.groups) : std::vector<std::uint32_t>();
}

void GroupTable::offer_heads() {
  std::vector<ScalarView> skipped(grouping_.skip.size());
  std::ranges::transform(grouping_.skip, skipped.begin(), view_of);
  std::ranges::sort(skipped, value_precedes);
  for (std::uint32_t id = 0; id < heads_.size(); ++id) {
    if (counts_[id] != 0 &&
        (skipped.empty() || !std::ranges::binary_search(skipped, ids_.value_of(id), value_precedes))) {
      top_.offer(heads_[id]);
    }
  }
}

std::vector<std::uint32_t> GroupTable::list(std::vector<Group>& listed) const {
  std::vector<std::pair<ScalarView, std::uint32_t>> by_value(ids_.size());
  for (std::uint32_t id = 0; id < ids_.size(); ++id) {
    by_value[id] = {ids_.value_of(id), id};
  }
  std::ranges::sort(by_value, [](const auto& a, const auto& b) { return value_precedes(a.first, b.first); });
  std::vector<std::uint32_t> places(ids_.size());
  for (const auto& [value, id] : by_value) {
    places[id] = listed.size();
    listed.push_back({copy_of(value), counts_[id], counts_[id] != 0 && !top_.order().is_unseen(heads_[id])});
  }
  return places;
}

void GroupTable::describe(std::span<const Candidate> heads, std::span<Hit> hits, Deadline& deadline) {
  const index::CollectionState& state = view_.state(query_.collection);
  for (std::size_t i = 0; i < heads.size(); ++i) {
    const DocAddress head = heads[i].address;
    hits[i].group = copy_of(FieldReader(*state.segments[head.segment], grouping_.field).value(head.doc));
    hits[i].group_count = counted_ ? counts_[ids_.id_of(head)] : 0;
  }
  if (!hits.empty() && (!counted_ || grouping_.has_details())) {
    add_group_details(view_, query_, top_.order(), heads, hits, deadline);
  }
}

}  // namespace freshet::execute

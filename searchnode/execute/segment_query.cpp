#include "searchnode/execute/segment_query.h"

#include <algorithm>
#include <numeric>

namespace freshet::execute {
namespace {

const TextPlan& plan_of(const MatchRules& rules) {
  static const TextPlan kAnyWords;
  return rules.pinned ? kAnyWords : rules.query.text;
}

}  // namespace

MatchRules::MatchRules(const index::ReadView& view, const ColumnQuery& of)
    : collection(view.collection(of.collection)), query(of), filters{&of.filter} {
  if (query.now && collection.expires) {
    unexpired_ = unexpired(collection, *query.now);
    filters.push_back(&unexpired_);
  }
  if (query.neighbours) neighbours.emplace(query);
  if (!query.pins.empty()) {
    unpinned_ = {.kind = Filter::Kind::negate, .children = {has_any_key(query.pins)}};
    filters.push_back(&unpinned_);
  }
}

MatchRules::MatchRules(const MatchRules& others, Pinned)
    : collection(others.collection), query(others.query), filters(others.filters), pinned(true) {
  std::ranges::replace(filters, &others.unpinned_, &others.unpinned_.children.front());
}

SegmentQuery::SegmentQuery(const Segment& segment, const MatchRules& rules, Deadline& deadline)
    : segment_(segment),
      rules_(rules),
      deadline_(deadline),
      text_(segment, plan_of(rules), deadline),
      neighbours_(rules.neighbours ? std::make_unique<NeighbourMatcher>(segment, *rules.neighbours, text_, deadline)
                                   : nullptr),
      condition_(cost() != 0 ? index::Condition::of(segment, rules.filters)
                             : index::Condition{.kind = index::Condition::Kind::any}) {
  deadline.spend(256);
}

std::span<DocId> SegmentQuery::keep(std::span<DocId> docs, Origin origin) {
  deadline_.spend(8 + docs.size());
  // A filter that rejects little runs last, since each of its tests may miss the cache.
  const bool filter_first =
      origin == Origin::filter ? text_.matches_by_position() : condition_.estimate < segment_.size() / 2;
  if (filter_first) {
    docs = docs.first(condition_.keep(docs));
  }
  if (!docs.empty()) {
    docs = docs.first(neighbours_ ? neighbours_->keep(docs) : text_.keep(docs, origin == Origin::text));
  }
  if (!filter_first) {
    docs = docs.first(condition_.keep(docs));
  }
  return docs.first(segment_.keep_live(docs));
}

void SegmentQuery::score(Docs docs, Precision precision, double* scores) {
  if (rules_.pinned) {
    const std::vector<Key>& pins = rules_.query.pins;
    for (std::size_t i = 0; i < docs.size(); ++i) {
      scores[i] = pin_score(std::ranges::find(pins, segment_.keys()[docs[i]]) - pins.begin());
    }
    return;
  }
  neighbours_ ? neighbours_->score(docs, precision, scores) : text_.score(docs, precision, scores);
  if (rules_.query.boost) {
    deadline_.spend(4 * docs.size());
    apply_boost(*rules_.query.boost, rules_.collection, segment_, docs, scores, boost_conditions_);
  }
}

Matches::Matches(SegmentQuery& query, DocId from, std::size_t wanted)
    : query_(query), stride_(std::min(wanted + wanted / 2 + 8, kRunSize)), next_(from) {
  const DocId size = query.segment().size();
  // Against testing a field of each of the text's candidates. One value's documents are in order already, and are
  // merged with the postings without a cache miss; others need sorting.
  const std::size_t estimate = query.condition().estimate;
  const std::size_t filter_cost =
      query.text().has_words() && query.condition().lists_one_value() ? estimate / 4 : estimate * 3;
  // Testing documents as they come beats that, if enough pass for the caller to stop early.
  const bool stops_early = wanted * std::uint64_t{size} / (estimate + 1) * 4 < estimate;
  if (query.estimate() == 0) {
    next_ = size;
  } else if (query.neighbours() != nullptr) {
    query.neighbours()->list(window_);
    taken_ = std::ranges::lower_bound(window_, from) - window_.begin();
    next_ = size;
  } else if (filter_cost < query.text().cost() && estimate < size / 3 && (query.text().has_words() || !stops_early)) {
    origin_ = SegmentQuery::Origin::filter;
    query.condition().list(window_);
    index::sort_unique(window_);
    query.deadline().spend(window_.size());
    taken_ = std::ranges::lower_bound(window_, from) - window_.begin();
    next_ = size;
  } else if (query.text().has_words()) {
    origin_ = SegmentQuery::Origin::text;
  }
}

std::span<DocId> Matches::next(Points floor) {
  constexpr std::size_t kMaxStride = 4 * kRunSize;
  if (taken_ == window_.size()) {
    const DocId from = next_;
    if (origin_ == SegmentQuery::Origin::text) {
      next_ = query_.text().horizon(from, stride_);
      query_.text().list(from, next_, floor, window_);
    } else {
      next_ = std::min<std::size_t>(from + stride_, query_.segment().size());
      window_.resize(next_ - from);
      std::iota(window_.begin(), window_.end(), from);
    }
    taken_ = 0;
  }
  const std::span<DocId> run =
      std::span(window_).subspan(taken_, std::min({window_.size() - taken_, stride_, kRunSize}));
  taken_ += run.size();
  stride_ = std::min(stride_ * 2, kMaxStride);
  return query_.keep(run, origin_);
}

}  // namespace freshet::execute

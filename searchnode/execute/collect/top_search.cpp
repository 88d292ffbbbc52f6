#include "searchnode/execute/collect/top_search.h"

#include <algorithm>
#include <cmath>

#include "searchnode/execute/collect/boost_walk.h"

namespace freshet::execute {

TopSearch::TopSearch(const ColumnQuery& query, SegmentQuery& matcher, std::uint32_t segment, TopHits& top)
    : query_(query),
      matcher_(matcher),
      segment_(segment),
      top_(top),
      order_(top.order()),
      walk_(OrderWalk::plan(query, matcher, segment, top)) {}

bool TopSearch::prunes_by_score() const {
  return order_.lead().by == SortKey::By::score && order_.lead().descending;
}

bool TopSearch::is_shortcut() const {
  // Where several words are required, finding the matches is the greater part of the work, and is better done once.
  const auto required = std::ranges::count(query_.text.clauses, TextPlan::Role::required, &TextPlan::Clause::role);
  const bool prunes_well = prunes_by_score() && (query_.boost ? !matcher_.text().has_words() : required < 2);
  return matcher_.estimate() > kRunSize && (walk_ || order_.follows_keys() || prunes_well);
}

void TopSearch::run() {
  if (matcher_.is_pinned()) {
    for (Matches matches(matcher_, 0, kMaxPins); !matches.done();) top_.offer(matcher_, segment_, matches.next());
    return;
  }
  if (walk_) {
    if (walk_->run()) return;
    top_.forget(segment_);
  } else if (prunes_by_score()) {
    if (query_.boost) max_factor_ = max_boost(*query_.boost, matcher_.rules().collection, matcher_.segment());
    if (matcher_.estimate() > 2 * index::kBlockSize) {
      const MaxScore rest = offer_champions();
      if (floor_from(rest.from) > rest.most || (query_.boost && most_boosted_suffice(rest.most))) return;
    }
  }
  scan();
}

MaxScore TopSearch::offer_champions() {
  std::optional<MaxScore> rest;
  if (matcher_.condition().estimate > matcher_.segment().size() / 4) {
    std::vector<DocId> docs;
    // A word as it was typed mostly fills the page by itself.
    for (const bool only_heaviest : {true, false}) {
      rest = matcher_.text().list_champions(only_heaviest, docs);
      if (!rest) break;
      offer_early(docs, SegmentQuery::Origin::text, offered_);
      index::sort_unique(offered_);
      if (floor_from(rest->from) > rest->most) break;
    }
  }
  return rest ? *rest : MaxScore{matcher_.text().max_score()};
}

bool TopSearch::most_boosted_suffice(Points most) {
  constexpr std::size_t kLongestWalk = 1 << 15;
  const std::size_t estimate = matcher_.estimate();
  const std::size_t affordable = std::min(estimate / 4, kLongestWalk);
  if (affordable * estimate / matcher_.segment().size() < 2 * top_.limit()) return false;
  std::optional<BoostWalk> walk = BoostWalk::plan(matcher_.rules(), matcher_.segment());
  if (!walk || (walk->moved() != nullptr && walk->moved()->size() > affordable)) return false;

  std::vector<DocId> docs;
  std::vector<DocId> offered;
  if (walk->moved() != nullptr) {
    walk->moved()->list(docs);
    offer_early(docs, SegmentQuery::Origin::neither, offered_);
    index::sort_unique(offered_);
  }
  for (std::size_t walked = 0, stride = 2 * top_.limit(); walked < affordable; walked += stride, stride *= 2) {
    const Docs next = walk->next(stride);
    docs.assign(next.begin(), next.end());
    index::sort_unique(docs);
    offer_early(docs, SegmentQuery::Origin::neither, offered);
    max_factor_ = walk->max_factor();
    if (floor_from(0) > most) return true;
  }
  offered_.insert(offered_.end(), offered.begin(), offered.end());
  index::sort_unique(offered_);
  return false;
}

void TopSearch::offer_early(std::span<DocId> docs, SegmentQuery::Origin origin, std::vector<DocId>& offered) {
  docs = not_offered(docs);
  for (std::size_t at = 0; at < docs.size(); at += kRunSize) {
    const std::span<DocId> matches = matcher_.keep(docs.subspan(at, std::min(kRunSize, docs.size() - at)), origin);
    offered.insert(offered.end(), matches.begin(), matches.end());
    top_.offer(matcher_, segment_, matches);
  }
}

std::span<DocId> TopSearch::not_offered(std::span<DocId> docs) const {
  if (offered_.empty() || docs.empty()) return docs;
  auto seen = std::ranges::lower_bound(offered_, docs.front());
  std::size_t kept = 0;
  for (const DocId doc : docs) {
    while (seen != offered_.end() && *seen < doc) ++seen;
    if (seen == offered_.end() || *seen != doc) docs[kept++] = doc;
  }
  return docs.first(kept);
}

Points TopSearch::floor_from(DocId doc) const {
  const Candidate* worst = top_.worst();
  if (worst == nullptr || !prunes_by_score()) {
    return 0;
  }
  if (query_.boost) {  // a little less, for the rounding
    const double needed = max_factor_ > 0 ? worst->score / max_factor_ * (1 - 1e-12) * kPointsPerUnit : 0;
    return static_cast<Points>(std::ceil(std::min(needed, 1e18)));
  }
  const bool loses_tie = order_.has_one_key() && order_.precedes(*worst, {worst->rank, worst->score, {segment_, doc}});
  return static_cast<Points>(worst->score * kPointsPerUnit) + (loses_tie ? 1 : 0);
}

void TopSearch::scan() {
  const index::StringList& keys = matcher_.segment().keys().list();
  const bool by_key = order_.follows_keys();
  const DocId from =
      by_key && query_.after ? keys.lower_bound(std::get<std::string_view>(order_.lead_value(*query_.after))) : 0;
  std::optional<Points> max_score;
  for (Matches matches(matcher_, from, by_key || (prunes_by_score() && !query_.boost) ? top_.limit() : keys.size());
       !matches.done();) {
    const DocId next = matches.position();
    if (by_key && top_.worst() != nullptr &&
        order_.precedes(*top_.worst(), {order_.rank_of(keys[next]), 0, {segment_, next}})) {
      return;
    }
    const Points floor = floor_from(next);
    if (floor > 0 && floor > (max_score ? *max_score : max_score.emplace(matcher_.text().max_score()))) {
      return;
    }
    top_.offer(matcher_, segment_, not_offered(matches.next(floor)));
  }
}

}  // namespace freshet::execute

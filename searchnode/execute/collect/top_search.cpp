#include "searchnode/execute/collect/top_search.h"

#include <algorithm>

namespace freshet::execute {

TopSearch::TopSearch(const ColumnQuery& query, SegmentQuery& matcher, std::uint32_t segment, TopHits& top)
    : query_(query),
      matcher_(matcher),
      segment_(segment),
      top_(top),
      order_(top.order()),
      walk_(OrderWalk::plan(query, matcher, segment, top)) {}

bool TopSearch::prunes_by_score() const {
  return order_.lead().by == SortKey::By::score && order_.lead().descending && !query_.boost;
}

bool TopSearch::is_shortcut() const {
  // Where several words are required, term found the matches is the greater part of the work, and is better done once.
  const auto required = std::ranges::count(query_.text.clauses, TextPlan::Role::required, &TextPlan::Clause::role);
  return matcher_.estimate() > kRunSize && (walk_ || order_.follows_keys() || (prunes_by_score() && required < 2));
}

void TopSearch::run() {
  if (walk_ ? walk_->run() : champions_suffice()) {
    return;
  }
  // What has been found will be found again, and so still bounds the rest.
  least_floor_ = std::max<Points>(floor_from(0) - 1, 0);
  top_.forget(segment_);
  scan();
}

bool TopSearch::champions_suffice() {
  std::vector<DocId> docs;
  const bool worth_trying = prunes_by_score() && matcher_.text().cost() > 2 * index::kBlockSize &&
                            matcher_.condition().estimate > matcher_.segment().size() / 4;
  const std::optional<MaxScore> rest = worth_trying ? matcher_.text().list_champions(docs) : std::nullopt;
  if (!rest) {
    return false;
  }
  for (std::size_t at = 0; at < docs.size(); at += kRunSize) {
    const std::span<DocId> run(&docs[at], std::min(kRunSize, docs.size() - at));
    top_.offer(matcher_, segment_, matcher_.keep(run, SegmentQuery::Origin::text));
  }
  return floor_from(rest->from) > rest->most;
}

Points TopSearch::floor_from(DocId doc) const {
  const Candidate* worst = top_.worst();
  if (worst == nullptr || !prunes_by_score()) {
    return 0;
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
  for (Matches matches(matcher_, from, by_key || prunes_by_score() ? top_.limit() : keys.size()); !matches.done();) {
    const DocId next = matches.position();
    if (by_key && top_.worst() != nullptr &&
        order_.precedes(*top_.worst(), {order_.rank_of(keys[next]), 0, {segment_, next}})) {
      return;
    }
    const Points floor = std::max(least_floor_, floor_from(next));
    if (floor > 0 && floor > (max_score ? *max_score : max_score.emplace(matcher_.text().max_score()))) {
      return;
    }
    top_.offer(matcher_, segment_, matches.next(floor));
  }
}

}  // namespace freshet::execute

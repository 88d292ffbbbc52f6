#include "searchnode/query/execute/collect/top_search.h"

#include <algorithm>

#include "searchnode/index/filtering/passing_numbers.h"

namespace freshet::execution {

TopSearch::TopSearch(const ColumnQuery& query, SegmentQuery& matcher, std::uint32_t segment, TopHits& top)
    : query_(query), matcher_(matcher), segment_(segment), top_(top), order_(top.order()), route_(find_route()) {}

bool TopSearch::prunes_by_score() const {
  return order_.lead().by == SortKey::By::score && order_.lead().descending && !query_.boost;
}

bool TopSearch::is_shortcut() const {
  // Where several words are required, finding the matches is the greater part of the work, and is better done once.
  const auto required = std::ranges::count(query_.text.clauses, TextPlan::Role::required, &TextPlan::Clause::role);
  return matcher_.estimate() > kRunSize && (route_ || order_.follows_keys() || (prunes_by_score() && required < 2));
}

void TopSearch::run() {
  if (route_ && walk(*route_)) {
    return;
  }
  top_.forget(segment_);
  scan();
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
  std::optional<Points> ceiling;
  for (Matches matches(matcher_, from, by_key || prunes_by_score() ? top_.limit() : keys.size()); !matches.done();) {
    const DocId next = matches.position();
    if (by_key && top_.worst() != nullptr &&
        order_.precedes(*top_.worst(), {order_.rank_of(keys[next]), 0, {segment_, next}})) {
      return;
    }
    const Points floor = floor_from(next);
    if (floor > 0 && floor > (ceiling ? *ceiling : ceiling.emplace(matcher_.text().ceiling()))) {
      return;
    }
    top_.offer(matcher_, segment_, matches.next(floor));
  }
}

// Browsing: with no text, documents can be tested in the order of the leading sort key, until enough have passed.
std::optional<TopSearch::Route> TopSearch::find_route() const {
  const SortKey& lead = order_.lead();
  const Segment& segment = matcher_.segment();
  if (!query_.text.clauses.empty() || lead.by != SortKey::By::field || order_.follows_keys() || top_.limit() == 0) {
    return std::nullopt;
  }
  const Scalar after = query_.after ? copy_of(order_.lead_value(*query_.after)) : Scalar();
  const bool after_value = !std::holds_alternative<std::monostate>(after);
  Route route{.budget = matcher_.estimate()};
  std::size_t moved = 0;
  if (lead.field.field == FieldRef::kKey) {
    route.keys_end = after_value ? segment.keys().list().upper_bound(std::get<std::string>(after)) : segment.size();
  } else {
    route.values = segment.values(lead.field.field);
    if (route.values == nullptr || route.values->order() == nullptr) {
      return std::nullopt;
    }
    const index::Condition* test = matcher_.condition().test_of(*route.values);
    index::NumberRange range;
    if (test != nullptr && !test->ranges.empty()) {
      range = {test->ranges.front().low, test->ranges.back().high};
    }
    if (after_value) {
      const index::NumberRange equal = index::numbers_equal_to(after, *route.values);
      range = lead.descending ? index::NumberRange{range.low, std::min(range.high, equal.high)}
                              : index::NumberRange{std::max(range.low, equal.low), range.high};
    }
    if ((test == nullptr || !test->ranges.empty()) && (!query_.after || after_value)) {
      route.valued = route.values->order()->around(range);
    }
    route.nulls = test == nullptr || test->nulls ? route.values->order()->nulls() : Docs();
    moved = route.values->moved() != nullptr ? route.values->moved()->size() : 0;
  }
  const std::size_t length = route.keys_end + route.valued.size() + route.nulls.size();
  const std::size_t expected = std::min(length, top_.limit() * length / (route.budget + 1)) + moved;
  return expected < route.budget ? std::optional(route) : std::nullopt;
}

bool TopSearch::walk(const Route& route) {
  const bool descending = order_.lead().descending;
  const std::size_t valued = route.keys_end + route.valued.size();
  // A float's -0 and 0 are equal, and yet stand apart in the order.
  const bool ties_ascend = route.values == nullptr || (!descending && route.values->type() != FieldType::floating);
  PerDoc<DocId> run;
  bool complete = false;
  for (std::size_t at = 0, stride = 32; !complete && at < valued + route.nulls.size();
       stride = std::min(2 * stride, kRunSize)) {
    if (at > 2 * route.budget) {
      return false;
    }
    const std::size_t count = std::min(stride, (at < valued ? valued : valued + route.nulls.size()) - at);
    if (at >= valued) {
      std::copy_n(route.nulls.begin() + (at - valued), count, run.begin());
    } else if (route.values == nullptr) {
      std::generate_n(run.begin(), count, [doc = valued - at]() mutable { return --doc; });
    } else if (descending) {
      std::copy_n(route.valued.rbegin() + at, count, run.begin());
    } else {
      std::copy_n(route.valued.begin() + at, count, run.begin());
    }
    complete = offer_stretch(route, {run.data(), count}, ties_ascend || at >= valued);
    at += count;
  }
  if (route.values != nullptr && route.values->moved() != nullptr) {
    std::vector<DocId> moved;
    route.values->moved()->list(moved);
    for (std::size_t at = 0; at < moved.size(); at += kRunSize) {
      top_.offer(matcher_, segment_, matcher_.keep({&moved[at], std::min(kRunSize, moved.size() - at)}));
    }
  }
  return true;
}

bool TopSearch::offer_stretch(const Route& route, std::span<DocId> docs, bool ties_ascend) {
  const index::DocSet* moved = route.values != nullptr ? route.values->moved() : nullptr;
  const auto in_place = [&](DocId doc) { return moved == nullptr || !moved->contains(doc); };
  const auto last_in_place = std::find_if(docs.rbegin(), docs.rend(), in_place);
  if (last_in_place == docs.rend()) {
    return false;
  }
  Candidate last{.address = {segment_, *last_in_place}};

  docs = matcher_.keep(docs);
  top_.offer(matcher_, segment_, docs.first(keep_where(docs, [&](std::size_t i) { return in_place(docs[i]); })));
  if (top_.worst() == nullptr) {
    return false;
  }
  order_.find_ranks(segment_, {&last.address.doc, 1}, nullptr, &last.rank);
  return ties_ascend && order_.has_one_key() ? !order_.precedes(last, *top_.worst()) : last.rank > top_.worst()->rank;
}

}  // namespace freshet::execution

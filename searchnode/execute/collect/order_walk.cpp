#include "searchnode/execute/collect/order_walk.h"

#include <algorithm>
#include <numeric>

#include "searchnode/index/filtering/passing_numbers.h"

namespace freshet::execute {
namespace {

/// A projection is read about so many times faster than the field itself.
constexpr std::size_t kProjectionSpeed = 16;

}  // namespace

std::optional<OrderWalk> OrderWalk::plan(const ColumnQuery& query, SegmentQuery& matcher, std::uint32_t segment,
                                         TopHits& top) {
  const HitOrder& order = top.order();
  if (!query.text.clauses.empty() || order.lead().by != SortKey::By::field || order.follows_keys() ||
      order.lead().field.folded || top.limit() == 0) {
    return std::nullopt;
  }
  OrderWalk walk(matcher, segment, top);
  if (!walk.find_stretches(query)) {
    return std::nullopt;
  }
  walk.find_projection();
  const std::size_t length = walk.keys_end_ + walk.valued_.size() + walk.nulls_.size();
  std::size_t cost = walk.cost_of(std::min(length, top.limit() * length / (matcher.estimate() + 1)));
  for (const index::DocSet* moved : walk.moved_) {
    cost += moved != nullptr ? moved->size() : 0;
  }
  return cost < matcher.estimate() ? std::optional(std::move(walk)) : std::nullopt;
}

bool OrderWalk::find_stretches(const ColumnQuery& query) {
  const SortKey& lead = order_.lead();
  const Segment& segment = matcher_.segment();
  const Scalar after = query.after ? copy_of(order_.lead_value(*query.after)) : Scalar();
  const bool after_value = !std::holds_alternative<std::monostate>(after);
  if (lead.field.field == FieldRef::kKey) {
    keys_end_ = after_value ? segment.keys().list().upper_bound(std::get<std::string>(after)) : segment.size();
    return true;
  }
  values_ = segment.values(lead.field.field);
  if (values_ == nullptr || values_->order() == nullptr) {
    return false;
  }
  const index::Condition* test = matcher_.condition().test_of(*values_);
  index::NumberRange range;
  if (test != nullptr && !test->ranges.empty()) {
    range = {test->ranges.front().low, test->ranges.back().high};
  }
  if (after_value) {
    const index::NumberRange equal = index::numbers_equal_to(after, *values_);
    range = lead.descending ? index::NumberRange{range.low, std::min(range.high, equal.high)}
                            : index::NumberRange{std::max(range.low, equal.low), range.high};
  }
  if ((test == nullptr || !test->ranges.empty()) && (!query.after || after_value)) {
    valued_ = values_->order()->around(range);
  }
  nulls_ = test == nullptr || test->nulls ? values_->order()->nulls() : Docs();
  moved_[0] = values_->moved();
  return true;
}

void OrderWalk::find_projection() {
  const index::Condition& test = matcher_.condition().lead();
  if (values_ == nullptr || test.kind != index::Condition::Kind::numbers || test.nulls || test.values == values_ ||
      !test.values->has_dictionary() || test.values->order() == nullptr ||
      test.estimate > matcher_.segment().size() / 4) {
    return;
  }
  // A projection tells only whether an ordinal lies between two others, which says little if the values are far apart.
  if (test.values->order()->around({test.ranges.front().low, test.ranges.back().high}).size() <= 4 * test.estimate) {
    projection_ = values_->order()->projection_of(*test.values->order());
    moved_[1] = projection_ ? test.values->moved() : nullptr;
  }
}

std::size_t OrderWalk::cost_of(std::size_t documents) const {
  return projection_ ? documents / kProjectionSpeed : documents;
}

bool OrderWalk::run() {
  const std::size_t valued = keys_end_ + valued_.size();
  std::size_t stride = projection_ ? kRunSize : 32;
  for (std::size_t at = 0; at < valued + nulls_.size(); stride = std::min(2 * stride, kRunSize)) {
    if (cost_of(at) > 2 * matcher_.estimate()) {
      return false;
    }
    const std::size_t count = std::min(stride, (at < valued ? valued : valued + nulls_.size()) - at);
    if (offer_stretch(at, count)) {
      break;
    }
    at += count;
  }
  offer_moved();
  return true;
}

bool OrderWalk::offer_stretch(std::size_t at, std::size_t count) {
  const std::size_t valued = keys_end_ + valued_.size();
  const bool backwards = order_.lead().descending && at < valued;
  PerDoc<DocId> run;
  std::span<DocId> docs(run.data(), count);
  DocId last = valued - at - count;
  if (values_ == nullptr) {
    std::iota(docs.begin(), docs.end(), last);
  } else {
    const Docs stretch = at >= valued ? nulls_.subspan(at - valued, count)
                                      : valued_.subspan(backwards ? valued - at - count : at, count);
    last = backwards ? stretch.front() : stretch.back();
    if (projection_) {
      const index::Condition& test = matcher_.condition().lead();
      const Docs all = values_->order()->all();
      const std::size_t from = stretch.data() - all.data();
      const index::NumberRange range{test.ranges.front().low, test.ranges.back().high};
      docs = docs.first(projection_->sift(all, from, from + count, *test.values, range, run.data()));
    } else {
      std::ranges::copy(stretch, run.begin());
    }
  }
  docs = matcher_.keep(docs);
  top_.offer(matcher_, segment_, docs.first(keep_where(docs, [&](std::size_t i) { return !has_moved(docs[i]); })));
  if (top_.worst() == nullptr || has_moved(last)) {
    return false;
  }
  Candidate reached{.address = {segment_, last}};
  order_.find_ranks(segment_, {&last, 1}, nullptr, &reached.rank);
  // A float's -0 and 0 are equal, and yet stand apart in the order.
  const bool ties_ascend = values_ == nullptr || at >= valued || (!backwards && values_->type() != FieldType::floating);
  return ties_ascend && order_.has_one_key() ? !order_.precedes(reached, *top_.worst())
                                             : reached.rank > top_.worst()->rank;
}

bool OrderWalk::has_moved(DocId doc) const {
  return std::ranges::any_of(moved_,
                             [=](const index::DocSet* moved) { return moved != nullptr && moved->contains(doc); });
}

void OrderWalk::offer_moved() {
  std::vector<DocId> docs;
  for (const index::DocSet* moved : moved_) {
    if (moved != nullptr) {
      moved->list(docs);
    }
  }
  index::sort_unique(docs);
  for (std::size_t at = 0; at < docs.size(); at += kRunSize) {
    top_.offer(matcher_, segment_, matcher_.keep({&docs[at], std::min(kRunSize, docs.size() - at)}));
  }
}

}  // namespace freshet::execute

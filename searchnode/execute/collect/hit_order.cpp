#include "searchnode/execute/collect/hit_order.h"

#include <algorithm>
#include <cmath>

#include "searchnode/execute/boost.h"
#include "searchnode/execute/text/text_matcher.h"
#include "searchnode/query/sort_order.h"

namespace freshet::execute {
namespace {

ScalarView finite_or_null(double value) {
  return std::isfinite(value) ? ScalarView(value + 0.0) : ScalarView();
}

}  // namespace

HitOrder::HitOrder(const ReadView& view, const ColumnQuery& query)
    : collection_(view.collection(query.collection)),
      state_(view.state(query.collection)),
      places_(keys_or_default(query.sort).size()),
      after_(query.after ? &*query.after : nullptr) {
  const bool scores_differ = query.boost || query.neighbours || has_words(query.text) || !query.pins.empty();
  for (std::size_t place = 0; place < places_; ++place) {
    const SortKey& key = keys_or_default(query.sort)[place];
    if (key.by != SortKey::By::score || scores_differ) {
      keys_.push_back({&key, place});
      uses_score_ = uses_score_ || key.by == SortKey::By::score;
    }
  }
  if (keys_.empty()) {
    static const SortKey by_key{.by = SortKey::By::field, .descending = false, .field = {FieldRef::kKey}};
    keys_.push_back({&by_key, places_});
  }
  if (after_ != nullptr) {
    after_rank_ = rank_of(lead_value(*after_));
  }
}

bool HitOrder::follows_keys() const {
  return lead().by == SortKey::By::field && lead().field.field == FieldRef::kKey && !lead().descending;
}

std::int64_t HitOrder::rank_of(const ScalarView& lead_value) const {
  std::int64_t rank = 0;
  if (const auto* integer = std::get_if<std::int64_t>(&lead_value)) {
    rank = *integer;
  } else if (const auto* text = std::get_if<std::string_view>(&lead_value)) {
    rank = static_cast<std::int64_t>(index::head_of(*text) >> 1);
  } else if (const auto* real = std::get_if<double>(&lead_value)) {
    rank = index::ordered(*real + 0.0);
    // A member's numbers share the range with its strings, and take the negative half.
    rank = lead().field.member ? (rank >> 1) + index::kLeast / 2 : rank;
  } else {
    return index::kGreatest;
  }
  return lead().descending ? ~rank : rank;
}

void HitOrder::find_ranks(std::uint32_t segment, Docs docs, const double* scores, std::int64_t* ranks) const {
  const std::int64_t flip = lead().descending ? -1 : 0;
  if (lead().by == SortKey::By::score) {
    std::transform(scores, scores + docs.size(), ranks, [=](double score) { return index::ordered(score) ^ flip; });
  } else if (lead().by == SortKey::By::formula) {
    PerDoc<double> values;
    evaluate(*lead().formula, collection_, *state_.segments[segment], docs, values.data(), conditions_);
    std::transform(values.begin(), values.begin() + docs.size(), ranks,
                   [&](double value) { return rank_of(finite_or_null(value)); });
  } else if (const FieldReader& field = reader(keys_[0], segment);
             lead().by == SortKey::By::field && field.holds_integers()) {
    const index::NumberArray& numbers = field.values()->numbers();
    numbers.with_reader([&, null = numbers.null()](auto read) {
      std::ranges::transform(docs, ranks, [=](DocId doc) {
        const std::int64_t number = read(doc);
        return number == null ? index::kGreatest : number ^ flip;
      });
    });
  } else {
    std::ranges::transform(docs, ranks,
                           [&](DocId doc) { return rank_of(value_of({.address = {segment, doc}}, keys_[0])); });
  }
}

const FieldReader& HitOrder::reader(const Key& key, std::uint32_t segment) const {
  key.readers.resize(state_.segments.size());
  std::optional<FieldReader>& made = key.readers[segment];
  return made ? *made : made.emplace(*state_.segments[segment], key.key->field);
}

ScalarView HitOrder::value_of(const Candidate& candidate, const Key& key) const {
  if (key.key->by == SortKey::By::score) {
    return candidate.score;
  }
  if (key.key->by == SortKey::By::formula) {
    double value = 0;
    evaluate(*key.key->formula, collection_, *state_.segments[candidate.address.segment], {&candidate.address.doc, 1},
             &value, conditions_);
    return finite_or_null(value);
  }
  const FieldReader& field = reader(key, candidate.address.segment);
  if (key.key->by == SortKey::By::field) {
    return field.sort_value(candidate.address.doc, key.key->descending);
  }
  const std::optional<GeoPoint> point = field.values()->point(candidate.address.doc);
  return point ? ScalarView(distance_metres(*point, key.key->origin)) : ScalarView();
}

ScalarView HitOrder::value_at(const SortPosition& position, const Key& key) const {
  return key.place == places_ ? ScalarView(position.key) : view_of(position.values.at(key.place));
}

std::string_view HitOrder::key_of(const Candidate& candidate) const {
  return state_.segments[candidate.address.segment]->keys()[candidate.address.doc];
}

bool HitOrder::precedes_in_tie(const Candidate& a, const Candidate& b) const {
  const bool rank_is_exact = lead().by == SortKey::By::score;
  for (const Key& key : std::span(keys_).subspan(rank_is_exact ? 1 : 0)) {
    if (const int order = compare_in_direction(*key.key, value_of(a, key), value_of(b, key)); order != 0) {
      return order < 0;
    }
  }
  return a.address.segment == b.address.segment ? a.address.doc < b.address.doc : key_of(a) < key_of(b);
}

bool HitOrder::follows_in_tie(const Candidate& candidate) const {
  for (const Key& key : keys_) {
    if (const int order = compare_in_direction(*key.key, value_of(candidate, key), value_at(*after_, key));
        order != 0) {
      return order > 0;
    }
  }
  return key_of(candidate) > after_->key;
}

SortPosition HitOrder::position_of(const Candidate& candidate) const {
  SortPosition position{std::vector<Scalar>(places_, candidate.score), std::string(key_of(candidate))};
  for (const Key& key : keys_) {
    if (key.place != places_) {
      position.values[key.place] = copy_of(value_of(candidate, key));
    }
  }
  return position;
}

}  // namespace freshet::execute

#include "searchnode/execute/collect/facet_counter.h"

#include <algorithm>
#include <numeric>

#include "common/schema/keyword.h"

namespace freshet::execute {
namespace {

using FacetKind = FacetQuery::Kind;
constexpr std::uint32_t kNoBucket = index::kNoOrdinal;
constexpr std::size_t kMaxCountedBounds = 16;

/// The part of a path that names its bucket, or null.
ScalarView level_of(std::string_view path, const FacetQuery& facet) {
  std::size_t begin = 0;
  if (facet.depth == 0 && !facet.under.empty()) {
    if (!path.starts_with(facet.under) || !path.substr(facet.under.size()).starts_with(kPathSeparator)) {
      return {};
    }
    begin = facet.under.size() + kPathSeparator.size();
  }
  for (std::uint32_t part = 1; part < facet.depth; ++part) {
    const std::size_t cut = path.find(kPathSeparator, begin);
    if (cut == std::string_view::npos) {
      return {};
    }
    begin = cut + kPathSeparator.size();
  }
  return path.substr(0, path.find(kPathSeparator, begin));
}

}  // namespace

FacetCounter::FacetCounter(const FacetQuery& facet, const Grouping* grouping) : facet_(facet), grouping_(grouping) {
  if (facet.field.folded) {
    unfolded_ = std::make_unique<const FacetQuery>(FacetQuery{.field = {facet.field.field}});
    spellings_.emplace_back(*unfolded_, nullptr);
  }
  if (facet.kind == FacetKind::ranges) {
    labels_.reserve(facet.bounds.size() + 1);
    labels_.add({});
    for (const Scalar& bound : facet.bounds) {
      labels_.add({view_of(bound)});
    }
    counts_.resize(labels_.size());
  }
}

void FacetCounter::begin(const Segment& segment, std::size_t expected) {
  flush();
  reader_.emplace(segment, facet_.field);
  method_ = choose_method(expected);
  for (FacetCounter& spellings : spellings_) {
    spellings.begin(segment, expected);
  }
}

bool FacetCounter::merges_values() const {
  return facet_.kind == FacetKind::level || facet_.kind == FacetKind::ranges || facet_.kind == FacetKind::histogram ||
         facet_.field.folded;
}

FacetCounter::Method FacetCounter::choose_method(std::size_t expected) {
  const std::uint64_t affordable = 512 + 8 * expected;
  if (reader_->values() != nullptr && facet_.kind == FacetKind::stats && !reader_->values()->has_dictionary()) {
    return Method::extremes;
  }
  if (grouping_ != nullptr) {
    begin_groups(affordable);
    return Method::groups;
  }
  if (reader_->holds_integers() && facet_.kind == FacetKind::ranges && facet_.bounds.size() <= kMaxCountedBounds) {
    return Method::by_bounds;
  }
  if (reader_->values() != nullptr) {
    const index::NumberArray& numbers = reader_->values()->numbers();
    const auto spread = static_cast<std::uint64_t>(numbers.greatest()) - static_cast<std::uint64_t>(numbers.least());
    if (numbers.least() <= numbers.greatest() && spread < affordable &&
        reader_->values()->type() != FieldType::floating) {
      tallies_.resize(spread + 2);
      return Method::by_number;
    }
  } else if (reader_->lists() != nullptr && reader_->lists()->entries().size() < affordable && !merges_values()) {
    tallies_.resize(reader_->lists()->entries().size());
    return Method::by_entry;
  }
  return Method::by_value;
}

void FacetCounter::add(Docs docs, const std::uint32_t* groups) {
  for (FacetCounter& spellings : spellings_) {
    spellings.add(docs, nullptr);
  }
  switch (method_) {
    case Method::groups:
      return add_groups(docs, groups);
    case Method::by_number:
      return add_by_number(docs);
    case Method::by_bounds:
      return add_by_bounds(docs);
    case Method::extremes:
      return add_extremes(docs);
    case Method::by_value:
      return add_by_value(docs);
    case Method::by_entry:
      for (const DocId doc : docs) {
        for (const Ordinal entry : reader_->entries(doc)) {
          ++tallies_[entry];
        }
      }
  }
}

void FacetCounter::add_by_number(Docs docs) {
  const index::NumberArray& numbers = reader_->values()->numbers();
  PerDoc<std::uint32_t> places;
  numbers.with_reader([&, null = numbers.null(), least = numbers.least()](auto read) {
    std::ranges::transform(docs, places.begin(), [=](DocId doc) {
      const std::int64_t number = read(doc);
      return static_cast<std::uint32_t>(number == null ? 0 : number - least + 1);
    });
  });
  // Apart from the reads above, so that no store holds up their cache misses.
  for (const std::uint32_t place : std::span(places).first(docs.size())) {
    ++tallies_[place];
  }
}

// Gathers the numbers, then counts those that reach each bound: no loop has a branch or a store that depends on them.
void FacetCounter::add_by_bounds(Docs docs) {
  const index::NumberArray& numbers = reader_->values()->numbers();
  PerDoc<std::int64_t> gathered;
  std::size_t count = docs.size();
  numbers.with_reader([&](auto read) { std::ranges::transform(docs, gathered.begin(), read); });
  if (numbers.may_be_null()) {
    count = std::remove(gathered.begin(), gathered.begin() + count, numbers.null()) - gathered.begin();
  }
  std::size_t from_last_bound = count;
  for (std::size_t bucket = 0; bucket < facet_.bounds.size(); ++bucket) {
    const std::size_t from_bound =
        index::count_at_least({gathered.data(), count}, std::get<std::int64_t>(facet_.bounds[bucket]));
    counts_[bucket] += from_last_bound - from_bound;
    from_last_bound = from_bound;
  }
  counts_.back() += from_last_bound;
}

void FacetCounter::add_extremes(Docs docs) {
  const index::NumberArray& numbers = reader_->values()->numbers();
  std::int64_t least = index::kGreatest;
  std::int64_t greatest = index::kLeast;
  numbers.with_reader([&, null = numbers.null()](auto read) {
    for (const DocId doc : docs) {
      const std::int64_t number = read(doc);
      least = number == null ? least : std::min(least, number);
      greatest = number == null ? greatest : std::max(greatest, number);
    }
  });
  if (least <= greatest) {
    bucket_of({reader_->scalar_of(least)});
    bucket_of({reader_->scalar_of(greatest)});
  }
}

void FacetCounter::add_by_value(Docs docs) {
  std::vector<std::uint32_t> buckets;
  for (std::size_t i = 0; i < docs.size(); ++i) {
    buckets.clear();
    if (reader_->lists() == nullptr) {
      buckets.push_back(bucket_of({reader_->value(docs[i])}));
    } else {
      for (const Ordinal entry : reader_->entries(docs[i])) {
        buckets.push_back(bucket_of(label_of_entry(entry)));
      }
      std::erase(buckets, kNoBucket);
      index::sort_unique(buckets);
    }
    for (const std::uint32_t bucket : buckets) {
      if (bucket != kNoBucket) {
        ++counts_[bucket];
      }
    }
  }
}

void FacetCounter::flush() {
  const bool all_new = labels_.size() == 0 && !merges_values();
  if (all_new) {
    labels_.reserve(std::min(tallies_.size(), kRunSize));
    counts_.reserve(std::min(tallies_.size(), kRunSize));
  }
  for (std::uint32_t i = method_ == Method::by_number ? 1 : 0; i < tallies_.size(); ++i) {
    if (tallies_[i] != 0) {
      const Label label = method_ == Method::by_entry
                              ? label_of_entry(i)
                              : Label{reader_->scalar_of(reader_->values()->numbers().least() + (i - 1))};
      if (const std::uint32_t bucket = bucket_of(label, all_new); bucket != kNoBucket) {
        counts_[bucket] += tallies_[i];
      }
    }
  }
  tallies_.clear();
}

Label FacetCounter::label_of_entry(Ordinal entry) const {
  if (facet_.field.member && facet_.kind != FacetKind::values) {
    const ScalarView value = reader_->typed_value(entry);
    return {std::holds_alternative<double>(value) ? value : ScalarView()};
  }
  if (facet_.kind != FacetKind::members) {
    return {reader_->text_of(entry)};
  }
  const auto [member, value] = reader_->lists()->parts(entry);
  return {value ? ScalarView(*value) : ScalarView(), member};
}

std::uint32_t FacetCounter::bucket_of(Label label, bool known_new) {
  if (const auto* path = std::get_if<std::string_view>(&label.value);
      path != nullptr && facet_.kind == FacetKind::level) {
    label.value = level_of(*path, facet_);
  } else if (facet_.kind == FacetKind::histogram) {
    const std::optional<std::int64_t> range = facet_.histogram.range_of(label.value);
    label.value = range ? ScalarView(*range) : ScalarView();
  }
  if (is_null(label.value)) {
    return kNoBucket;
  }
  if (facet_.kind == FacetKind::stats) {
    min_ = compare_views(label.value, min_) < 0 ? label.value : min_;
    max_ = is_null(max_) || compare_views(label.value, max_) > 0 ? label.value : max_;
    return kNoBucket;
  }
  if (facet_.kind == FacetKind::ranges) {
    const auto reached = [&](const Scalar& bound) { return compare_views(view_of(bound), label.value) <= 0; };
    return std::ranges::partition_point(facet_.bounds, reached) - facet_.bounds.begin();
  }
  const std::uint32_t bucket = known_new ? labels_.add(label) : labels_.id_of(label);
  if (bucket == counts_.size()) {
    counts_.push_back(0);
  }
  return bucket;
}

std::vector<std::uint32_t> FacetCounter::choose_buckets() const {
  std::vector<std::uint32_t> ids(labels_.size());
  std::iota(ids.begin(), ids.end(), 0);
  if (facet_.kind == FacetKind::ranges) {
    return ids;
  }
  const auto member_of = [&](std::uint32_t id) { return labels_[id].member; };
  const auto fuller = [&](std::uint32_t a, std::uint32_t b) {
    return counts_[a] != counts_[b] ? counts_[a] > counts_[b] : compare_views(labels_[a].value, labels_[b].value) < 0;
  };
  const auto is_asked_for = [&](std::uint32_t id) {
    return std::ranges::any_of(
        facet_.also, [&](const Scalar& value) { return compare_views(view_of(value), labels_[id].value) == 0; });
  };
  const bool by_member = facet_.kind == FacetKind::members;
  if (by_member) {
    std::ranges::sort(ids, {}, member_of);
  }
  std::vector<std::uint32_t> chosen;
  for (auto begin = ids.begin(), end = begin; begin != ids.end(); begin = end) {
    end = by_member ? std::ranges::upper_bound(begin, ids.end(), member_of(*begin), {}, member_of) : ids.end();
    const auto cut = facet_.limit == 0 ? end : begin + std::min<std::ptrdiff_t>(facet_.limit, end - begin);
    std::partial_sort(begin, cut, end, fuller);
    const auto omitted = std::partition(cut, end, is_asked_for);
    std::sort(cut, omitted, fuller);
    chosen.insert(chosen.end(), begin, omitted);
  }
  return chosen;
}

void FacetCounter::add_spellings(std::span<const std::uint32_t> chosen, std::span<FacetBucket> buckets) {
  std::vector<FacetBucket*> by_id(labels_.size());
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    by_id[chosen[i]] = &buckets[i];
  }
  FacetCounter& spellings = spellings_.front();
  spellings.flush();
  for (std::uint32_t id = 0; id < spellings.labels_.size(); ++id) {
    const auto spelling = std::get<std::string_view>(spellings.labels_[id].value);
    if (FacetBucket* bucket = by_id.at(labels_.id_of({identity_of(spelling)}))) {
      bucket->spellings.push_back({std::string(spelling), spellings.counts_[id]});
    }
  }
}

FacetResult FacetCounter::finish(std::span<const std::uint32_t> places) {
  flush();
  for (auto& [bucket, group] : memberships_) {
    group = places.empty() ? group : places[group];
  }
  std::ranges::sort(memberships_);
  memberships_.erase(std::unique(memberships_.begin(), memberships_.end()), memberships_.end());
  for (const auto& [bucket, group] : memberships_) {
    ++counts_[bucket];
  }

  FacetResult result{.min = copy_of(min_), .max = copy_of(max_)};
  const std::vector<std::uint32_t> chosen = choose_buckets();
  result.buckets.reserve(chosen.size());
  for (const std::uint32_t id : chosen) {
    FacetBucket& bucket = result.buckets.emplace_back(
        FacetBucket{copy_of(labels_[id].value), counts_[id], std::string(labels_[id].member)});
    auto membership = std::ranges::lower_bound(memberships_, std::pair(id, 0U));
    for (; !places.empty() && membership != memberships_.end() && membership->first == id; ++membership) {
      bucket.groups.push_back(membership->second);
    }
  }
  if (!spellings_.empty()) {
    add_spellings(chosen, result.buckets);
  }
  return result;
}

}  // namespace freshet::execute

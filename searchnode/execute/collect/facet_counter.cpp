#include "searchnode/execute/collect/facet_counter.h"

#include <algorithm>
#include <numeric>

#include "common/schema/keyword.h"

namespace freshet::execute {
namespace {

using FacetKind = FacetQuery::Kind;
constexpr std::uint32_t kNoBucket = index::kNoOrdinal;
constexpr std::size_t kMaxCountedBounds = 16;
/// How many times a facet's limit is taken from each of several segments: at first, and if that proves nothing.
constexpr std::size_t kFirstDepth = 2;
constexpr std::size_t kDepth = 8;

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
  end_segment();
  reader_.emplace(segment, facet_.field);
  method_ = choose_method(expected);
  for (FacetCounter& spellings : spellings_) {
    spellings.begin(segment, expected);
  }
}

void FacetCounter::take(const ValueCoder& coder, std::shared_ptr<const Tallies> tallies) {
  end_segment();
  for (FacetCounter& spellings : spellings_) {
    spellings.take(*ValueCoder::of(*unfolded_, coder.reader().unfolded()), tallies);
  }
  counted_.push_back({coder, std::move(tallies)});
}

void FacetCounter::end_segment() {
  if (std::exchange(method_, Method::none) == Method::by_code) {
    counted_.push_back({*coder_, std::make_shared<const Tallies>(std::exchange(counter_, {}).finish())});
  }
}

std::size_t FacetCounter::memory_bytes() const {
  std::size_t sum = labels_.memory_bytes() + counts_.size() * sizeof counts_[0] +
                    memberships_.size() * sizeof memberships_[0] + counter_.memory_bytes() +
                    index::bytes_of(group_buckets_) + index::bytes_of(known_buckets_);
  for (const Counted& counted : counted_) {
    sum += counted.tallies->memory_bytes();
  }
  return sum + (spellings_.empty() ? 0 : spellings_.front().memory_bytes());
}

FacetCounter::Method FacetCounter::choose_method(std::size_t expected) {
  if (reader_->values() != nullptr && facet_.kind == FacetKind::stats && !reader_->values()->has_dictionary()) {
    return Method::extremes;
  }
  if (grouping_ != nullptr) {
    begin_groups(512 + 8 * expected);
    return Method::groups;
  }
  if (reader_->holds_integers() && facet_.kind == FacetKind::ranges && facet_.bounds.size() <= kMaxCountedBounds) {
    return Method::by_bounds;
  }
  coder_ = ValueCoder::of(facet_, *reader_);
  if (!coder_) {
    return Method::by_value;
  }
  counter_ = TallyCounter(coder_->size(), expected);
  return Method::by_code;
}

void FacetCounter::add(Docs docs, const std::uint32_t* groups) {
  for (FacetCounter& spellings : spellings_) {
    spellings.add(docs, nullptr);
  }
  switch (method_) {
    case Method::groups:
      return add_groups(docs, groups);
    case Method::by_code:
      return coder_->add_codes(docs, counter_.codes());
    case Method::by_bounds:
      return add_by_bounds(docs);
    case Method::extremes:
      return add_extremes(docs);
    case Method::by_value:
      return add_by_value(docs);
    case Method::none:
      return;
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
        buckets.push_back(bucket_of(label_of_entry(*reader_, entry)));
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

std::uint32_t FacetCounter::Counted::count_of(const ScalarView& value) const {
  const std::optional<ValueCode> code = coder.find(value);
  return code ? tallies->count_of(*code) : 0;
}

void FacetCounter::flush() {
  end_segment();
  std::ranges::sort(counted_, std::greater{}, &Counted::size);
  const auto flush_smallest = [&] {
    flush_whole(counted_.back());
    counted_.pop_back();
  };
  if (facet_.kind == FacetKind::values && facet_.limit != 0 && !merges_values(facet_)) {
    while (!counted_.empty() && counted_.back().size() <= (counted_.size() == 1 ? 1 : kDepth) * facet_.limit) {
      flush_smallest();
    }
    if (counted_.size() > 1 && !flush_fullest(kFirstDepth) && !flush_fullest(kDepth)) {
      while (counted_.size() > 1) {
        flush_smallest();
      }
    }
    if (counted_.size() == 1 && labels_.size() < counted_[0].size()) {
      flush_fullest(1);
    }
  }
  while (!counted_.empty()) {
    flush_smallest();
  }
}

void FacetCounter::flush_whole(const Counted& counted) {
  std::span<const Tally> all = counted.tallies->all();
  if (facet_.kind == FacetKind::stats && counted.coder.reader().holds_integers() && !all.empty()) {
    bucket_of(label_of_code(counted.coder, all.front().code));
    all = all.last(1);
  }
  const bool all_new = labels_.size() == 0 && !merges_values(facet_);
  if (all_new) {
    labels_.reserve(all.size());
    counts_.reserve(all.size());
  }
  for (const auto [code, count] : all) {
    const std::uint32_t bucket =
        counted.coder.gives_ranges() ? code : bucket_of(label_of_code(counted.coder, code), all_new);
    if (bucket != kNoBucket) {
      counts_[bucket] += count;
    }
  }
}

// Fagin's threshold algorithm. A value that is in no bucket yet, and among no segment's fullest, has at most the sum of
// the counts at which their lists were cut. With one segment it also loses every tie to that segment's fullest.
bool FacetCounter::flush_fullest(std::size_t depth) {
  const bool alone = counted_.size() == 1;
  const bool all_new = alone && labels_.size() == 0;
  std::uint64_t threshold = 0;
  for (const Counted& counted : counted_) {
    // One more, since an array's bare name makes no bucket.
    const std::vector<Tally> fullest = counted.tallies->fullest(depth * facet_.limit + 1, counted.coder.dictionary());
    threshold += fullest.back().count;
    for (const Tally& tally : fullest) {
      bucket_of(label_of_code(counted.coder, tally.code), all_new);
    }
    for (const Scalar& value : facet_.also) {
      if (counted.count_of(view_of(value)) != 0) {
        bucket_of({view_of(value)});
      }
    }
  }
  std::vector<std::uint64_t> sums = counts_;
  for (const Counted& counted : counted_) {
    for (std::uint32_t bucket = 0; bucket < sums.size(); ++bucket) {
      sums[bucket] += counted.count_of(labels_[bucket].value);
    }
  }
  if (!alone && std::ranges::count_if(sums, [=](std::uint64_t sum) { return sum > threshold; }) < facet_.limit) {
    return false;
  }
  counts_ = std::move(sums);
  counted_.clear();
  return true;
}

Label FacetCounter::label_of_code(const ValueCoder& coder, ValueCode code) const {
  const FieldReader& reader = coder.reader();
  return reader.lists() != nullptr ? label_of_entry(reader, code) : Label{reader.scalar_of(coder.least() + code)};
}

Label FacetCounter::label_of_entry(const FieldReader& reader, Ordinal entry) const {
  if (facet_.field.member && facet_.kind != FacetKind::values) {
    const ScalarView value = reader.typed_value(entry);
    return {std::holds_alternative<double>(value) ? value : ScalarView()};
  }
  if (facet_.kind != FacetKind::members) {
    return {reader.text_of(entry)};
  }
  const auto [member, value] = reader.lists()->parts(entry);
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

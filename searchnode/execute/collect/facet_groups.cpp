// How a `FacetCounter` counts groups in place of documents.

#include <algorithm>

#include "searchnode/execute/collect/facet_counter.h"

namespace freshet::execute {
namespace {

constexpr std::uint32_t kUnknownBucket = index::kNoOrdinal - 1;

}  // namespace

void FacetCounter::begin_groups(std::uint64_t affordable) {
  std::uint64_t size = reader_->lists() != nullptr ? reader_->lists()->entries().size() : 0;
  if (reader_->values() != nullptr) {
    const index::NumberArray& numbers = reader_->values()->numbers();
    size = static_cast<std::uint64_t>(numbers.greatest()) - static_cast<std::uint64_t>(numbers.least()) + 1;
  }
  known_buckets_.assign(size <= affordable ? size : 0, kUnknownBucket);
}

template <typename MakeLabel>
std::uint32_t FacetCounter::known_bucket(std::uint64_t place, MakeLabel make_label) {
  if (known_buckets_.empty()) {
    return bucket_of(make_label());
  }
  if (known_buckets_[place] == kUnknownBucket) [[unlikely]] {
    known_buckets_[place] = bucket_of(make_label());
  }
  return known_buckets_[place];
}

inline void FacetCounter::count_group(std::uint32_t bucket, std::uint32_t group) {
  if (bucket == index::kNoOrdinal) {
    return;
  }
  if (!grouping_->list) {
    GroupBuckets& seen = group_buckets_[group];
    if (bucket < GroupBuckets::kEarly) {
      counts_[bucket] += ~seen.early >> bucket & 1;
      seen.early |= 1U << bucket;
      return;
    }
    if (seen.later == 0) {
      seen.later = bucket;
      ++counts_[bucket];
    }
    if (seen.later == bucket) {
      return;
    }
  }
  memberships_.emplace_back(bucket, group);
}

void FacetCounter::add_groups(Docs docs, const std::uint32_t* groups) {
  if (docs.empty()) {
    return;
  }
  group_buckets_.resize(
      std::max<std::size_t>(group_buckets_.size(), std::ranges::max(std::span(groups, docs.size())) + 1));
  if (reader_->lists() != nullptr) {
    for (std::size_t i = 0; i < docs.size(); ++i) {
      for (const Ordinal entry : reader_->entries(docs[i])) {
        count_group(known_bucket(entry, [&] { return label_of_entry(*reader_, entry); }), groups[i]);
      }
    }
    return;
  }
  // Neighbours often share both their group and their value. Those drop out first, in a loop without a branch.
  const index::NumberArray& numbers = reader_->values()->numbers();
  PerDoc<std::int64_t> values;
  PerDoc<std::uint32_t> owners;
  std::size_t count = 0;
  numbers.with_reader([&, null = numbers.null()](auto read) {
    std::int64_t last_value = null;
    std::uint32_t last_owner = 0;
    for (std::size_t i = 0; i < docs.size(); ++i) {
      const std::int64_t value = values[count] = read(docs[i]);
      const std::uint32_t owner = owners[count] = groups[i];
      count += unsigned{value != null} & (unsigned{value != last_value} | unsigned{owner != last_owner});
      last_value = value;
      last_owner = owner;
    }
  });
  const auto least = static_cast<std::uint64_t>(numbers.least());
  for (std::size_t i = 0; i < count; ++i) {
    count_group(known_bucket(values[i] - least, [&] { return Label{reader_->scalar_of(values[i])}; }), owners[i]);
  }
}

}  // namespace freshet::execute

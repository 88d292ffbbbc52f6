#include "searchnode/coordinate/facet_bounds.h"

#include <algorithm>
#include <set>
#include <string>

namespace freshet::coordinate {
namespace {

// Keys are spread by hash, so what leads in the sum is seldom far behind in any column.
constexpr std::uint32_t kBucketsPerWanted = 4;
constexpr std::uint32_t kSpareBuckets = 100;
constexpr std::uint32_t kMaxBoundedLimit = 1 << 20;

/// One column's buckets of one member, fullest first.
using Listing = std::span<const FacetBucket>;

/// A value's count in all columns.
struct CountRange {
  const Scalar* value = nullptr;
  std::uint64_t least = 0;
  std::uint64_t most = 0;
};

bool ranks_before(std::uint64_t count, const Scalar& value, const CountRange& other) {
  return count != other.least ? count > other.least : compare(value, *other.value) < 0;
}

/// The most that a column may have left unsaid of a value. Ties went by value.
std::uint64_t most_unlisted(const FacetBucket& last, const Scalar& value) {
  return last.count - (compare(value, last.value) < 0 ? 1 : 0);
}

std::vector<CountRange> count_ranges(const FacetQuery& facet, std::span<const Listing> listings,
                                     execute::Deadline& deadline) {
  const auto last_of = [&](Listing listing) {
    return listing.size() < facet.limit ? nullptr : &listing[facet.limit - 1];
  };
  std::vector<std::pair<const FacetBucket*, std::size_t>> listed;
  for (std::size_t column = 0; column < listings.size(); ++column) {
    for (const FacetBucket& bucket : listings[column]) listed.emplace_back(&bucket, column);
  }
  std::ranges::sort(listed, execute::spending(deadline, [](const auto& a, const auto& b) {
                      const int order = compare(a.first->value, b.first->value);
                      return order != 0 ? order < 0 : a.second < b.second;
                    }));
  std::vector<CountRange> ranges;
  for (auto at = listed.begin(); at != listed.end();) {
    CountRange& range = ranges.emplace_back(CountRange{&at->first->value});
    const bool always_listed = std::ranges::binary_search(
        facet.also, *range.value, [](const Scalar& a, const Scalar& b) { return compare(a, b) < 0; });
    for (std::size_t column = 0; column < listings.size(); ++column) {
      if (at != listed.end() && at->second == column && compare(at->first->value, *range.value) == 0) {
        range.least += at->first->count;
        range.most += at->first->count;
        ++at;
      } else if (const FacetBucket* last = last_of(listings[column]); last != nullptr && !always_listed) {
        range.most += most_unlisted(*last, *range.value);
      }
    }
  }
  return ranges;
}

/// Whether the wanted buckets have their whole counts, and no other value, listed or not, can overtake their last.
bool is_proven(const FacetQuery& facet, std::span<const Listing> listings, execute::Deadline& deadline) {
  std::uint64_t most_unseen = 0;
  const Scalar* unseen_after = nullptr;  // A value that no column lists reaches that only if it comes after this.
  for (const Listing listing : listings) {
    if (listing.size() < facet.limit) continue;
    const FacetBucket& last = listing[facet.limit - 1];
    most_unseen += last.count;
    if (unseen_after == nullptr || compare(last.value, *unseen_after) > 0) unseen_after = &last.value;
  }
  if (unseen_after == nullptr) return true;

  std::vector<CountRange> ranges = count_ranges(facet, listings, deadline);
  const auto last = ranges.begin() + ((facet.limit - kSpareBuckets) / kBucketsPerWanted - 1);
  std::ranges::nth_element(ranges, last,
                           [](const CountRange& a, const CountRange& b) { return ranks_before(a.least, *a.value, b); });
  return std::all_of(ranges.begin(), last + 1, [](const CountRange& range) { return range.least == range.most; }) &&
         std::none_of(last + 1, ranges.end(),
                      [&](const CountRange& range) { return ranks_before(range.most, *range.value, *last); }) &&
         !ranks_before(most_unseen, *unseen_after, *last);
}

bool is_in_doubt(const FacetQuery& facet, std::size_t place, std::span<const TaskResult> replies,
                 execute::Deadline& deadline) {
  std::set<std::string> members;
  for (const TaskResult& reply : replies) {
    const std::vector<FacetBucket>& buckets = reply.result.facets.at(place).buckets;
    if (buckets.size() < facet.limit) continue;
    for (const FacetBucket& bucket : buckets) members.insert(bucket.member);
  }
  return std::ranges::any_of(members, [&](const std::string& member) {
    std::vector<Listing> listings;
    for (const TaskResult& reply : replies) {
      const auto own = std::ranges::equal_range(reply.result.facets[place].buckets, member, {}, &FacetBucket::member);
      listings.emplace_back(own.begin(), own.end());
    }
    return !is_proven(facet, listings, deadline);
  });
}

}  // namespace

void bound_facets(std::vector<FacetQuery>& asked, const std::vector<FacetQuery>& wanted) {
  using Kind = FacetQuery::Kind;
  for (std::size_t i = 0; i < asked.size(); ++i) {
    const bool by_count =
        asked[i].kind == Kind::values || asked[i].kind == Kind::level || asked[i].kind == Kind::members;
    if (by_count && wanted[i].limit > 0 && wanted[i].limit <= kMaxBoundedLimit) {
      asked[i].limit = kBucketsPerWanted * wanted[i].limit + kSpareBuckets;
    }
  }
}

std::optional<ColumnQuery> with_doubtful_facets_whole(const ColumnQuery& asked, std::span<const TaskResult> replies,
                                                      execute::Deadline& deadline) {
  std::optional<ColumnQuery> again;
  for (std::size_t i = 0; replies.size() > 1 && i < asked.facets.size(); ++i) {
    if (asked.facets[i].limit == 0 || !is_in_doubt(asked.facets[i], i, replies, deadline)) continue;
    if (!again) again = asked;
    again->facets[i].limit = 0;
  }
  return again;
}

}  // namespace freshet::coordinate

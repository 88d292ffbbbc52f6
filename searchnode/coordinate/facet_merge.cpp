#include "searchnode/coordinate/facet_merge.h"

#include <algorithm>
#include <iterator>
#include <ranges>
#include <utility>

#include "common/schema/keyword.h"
#include "searchnode/parse/language/facet_parser.h"

namespace freshet::coordinate {
namespace {

using Buckets = std::vector<FacetBucket>;

int compare_names(const FacetBucket& a, const FacetBucket& b) {
  const int members = a.member.compare(b.member);
  return members != 0 ? members : compare(a.value, b.value);
}

bool listed_before(const FacetBucket& a, const FacetBucket& b) {
  if (a.member != b.member) {
    return a.member < b.member;
  }
  return a.count != b.count ? a.count > b.count : compare(a.value, b.value) < 0;
}

void absorb(FacetBucket& sum, const FacetBucket& part) {
  sum.count += part.count;
  sum.groups.insert(sum.groups.end(), part.groups.begin(), part.groups.end());
  sum.spellings.insert(sum.spellings.end(), part.spellings.begin(), part.spellings.end());
}

/// A group with documents in several columns counts once.
void count_distinct_groups(FacetBucket& bucket, execute::Deadline& deadline) {
  std::ranges::sort(bucket.groups, execute::spending(deadline));
  bucket.count = std::ranges::unique(bucket.groups).begin() - bucket.groups.begin();
  bucket.groups = {};
}

Buckets sum_ranges(const FacetQuery& facet, const Buckets& parts) {
  Buckets sums(facet.bounds.size() + 1);
  for (std::size_t i = 0; i < facet.bounds.size(); ++i) {
    sums[i + 1].value = facet.bounds[i];
  }
  for (std::size_t i = 0; i < parts.size(); ++i) {
    absorb(sums[i % sums.size()], parts[i]);
  }
  return sums;
}

Buckets sum_values(Buckets parts, execute::Deadline& deadline) {
  std::vector<FacetBucket*> by_name(parts.size());
  std::ranges::transform(parts, by_name.begin(), [](FacetBucket& part) { return &part; });
  const auto named_before = [](const FacetBucket* a, const FacetBucket* b) { return compare_names(*a, *b) < 0; };
  std::ranges::sort(by_name, execute::spending(deadline, named_before));
  Buckets sums;
  for (FacetBucket* part : by_name) {
    deadline.spend(16);
    if (!sums.empty() && compare_names(sums.back(), *part) == 0) {
      absorb(sums.back(), *part);
    } else {
      sums.push_back(std::move(*part));
    }
  }
  return sums;
}

/// Keeps the first `limit` buckets of each member, and the ticked ones, which are added if they have no document.
Buckets cut_to_limit(Buckets buckets, std::uint32_t limit, const std::vector<Scalar>& ticked) {
  std::vector<bool> found(ticked.size());
  Buckets kept;
  kept.reserve(std::min<std::size_t>(buckets.size(), limit));
  std::size_t rank = 0;
  for (FacetBucket& bucket : buckets) {
    rank = !kept.empty() && kept.back().member == bucket.member ? rank + 1 : 0;
    const auto tick = std::ranges::lower_bound(ticked, bucket.value,
                                               [](const Scalar& a, const Scalar& b) { return compare(a, b) < 0; });
    const bool is_ticked = tick != ticked.end() && compare(*tick, bucket.value) == 0;
    if (is_ticked) {
      found[tick - ticked.begin()] = true;
    }
    if (limit == 0 || rank < limit || is_ticked) {
      kept.push_back(std::move(bucket));
    }
  }
  for (std::size_t i = 0; i < ticked.size(); ++i) {
    if (!found[i]) {
      kept.push_back({.value = ticked[i]});
    }
  }
  return kept;
}

/// In their order, with the empty ones between them.
Buckets fill_histogram(const Buckets& filled) {
  if (filled.empty()) {
    return {};
  }
  const auto number_of = [](const FacetBucket& bucket) { return std::get<std::int64_t>(bucket.value); };
  const auto [first, last] = std::ranges::minmax(filled | std::views::transform(number_of));
  if (Int128{last} - first >= parse::kMaxHistogramRanges) {
    throw QueryError("a histogram has more than " + std::to_string(parse::kMaxHistogramRanges) +
                     " ranges; widen its interval, or filter out the values that lie far off");
  }
  Buckets all;
  for (std::int64_t range = first; range <= last; ++range) {
    all.push_back({range});
  }
  for (const FacetBucket& bucket : filled) {
    all[number_of(bucket) - first].count = bucket.count;
  }
  return all;
}

/// Adds the spellings in which a filter names a folded value.
void add_typed_spellings(const Filter& filter, const FieldRef& field, FacetBucket& bucket) {
  for (const Scalar& value : filter.field == field ? std::span(filter.values) : std::span<const Scalar>()) {
    if (identity_of(std::get<std::string>(value)) == std::get<std::string>(bucket.value)) {
      bucket.spellings.push_back({value});
    }
  }
  for (const Filter& child : filter.children) {
    add_typed_spellings(child, field, bucket);
  }
}

/// Replaces a folded value by its commonest spelling; without any document, by that of the refine that ticked it.
void choose_spelling(FacetBucket& bucket, const FieldRef& field, const std::vector<Refine>& refines,
                     execute::Deadline& deadline) {
  for (auto refine = refines.begin(); refine != refines.end() && bucket.spellings.empty(); ++refine) {
    add_typed_spellings(refine->filter, field, bucket);
  }
  const Buckets spellings = sum_values(std::exchange(bucket.spellings, {}), deadline);
  if (!spellings.empty()) {
    bucket.value = std::ranges::min_element(spellings, listed_before)->value;
  }
}

/// All columns' buckets of one facet, with their groups renumbered by the table, and the extremes.
FacetResult gather(std::size_t facet, const MergedGroups& groups, std::span<TaskResult> replies) {
  FacetResult all;
  for (std::size_t reply = 0; reply < replies.size(); ++reply) {
    FacetResult& part = replies[reply].result.facets.at(facet);
    for (FacetBucket& bucket : part.buckets) {
      for (std::uint32_t& group : bucket.groups) {
        group = groups.place_of(reply, group);
      }
    }
    if (all.buckets.empty()) {
      all.buckets = std::move(part.buckets);
    } else {
      std::ranges::move(part.buckets, std::back_inserter(all.buckets));
    }
    if (compare(part.min, all.min) < 0) {  // Null comes last.
      all.min = std::move(part.min);
    }
    if (all.max == Scalar{} || (part.max != Scalar{} && compare(part.max, all.max) > 0)) {
      all.max = std::move(part.max);
    }
  }
  return all;
}

FacetResult merge_facet(std::size_t place, std::uint32_t limit, const ColumnQuery& asked, const MergedGroups& groups,
                        std::span<TaskResult> replies, execute::Deadline& deadline) {
  const FacetQuery& facet = asked.facets[place];
  const bool ranges = facet.kind == FacetQuery::Kind::ranges;
  FacetResult result = gather(place, groups, replies);
  deadline.spend(16 * result.buckets.size());
  if (replies.size() != 1) {
    result.buckets = ranges ? sum_ranges(facet, result.buckets) : sum_values(std::move(result.buckets), deadline);
    if (lists_groups(asked)) {
      for (FacetBucket& bucket : result.buckets) count_distinct_groups(bucket, deadline);
    }
    if (!ranges) {
      std::ranges::sort(result.buckets, execute::spending(deadline, listed_before));
    }
  }
  if (facet.kind == FacetQuery::Kind::histogram) {
    result.buckets = fill_histogram(result.buckets);
  } else if (!ranges) {
    result.buckets = cut_to_limit(std::move(result.buckets), limit, facet.also);
  }
  for (FacetBucket& bucket : facet.field.folded ? std::span(result.buckets) : std::span<FacetBucket>()) {
    choose_spelling(bucket, facet.field, asked.refines, deadline);
  }
  return result;
}

void replace_member(Buckets& buckets, const std::string& member, Buckets replacement) {
  for (FacetBucket& bucket : replacement) {
    bucket.member = member;
  }
  const auto old = std::ranges::equal_range(buckets, member, {}, &FacetBucket::member);
  buckets.insert(buckets.erase(old.begin(), old.end()), replacement.begin(), replacement.end());
}

}  // namespace

std::vector<FacetResult> merge_facets(const std::vector<FacetQuery>& facets, const ColumnQuery& asked,
                                      const MergedGroups& groups, std::span<TaskResult> replies,
                                      execute::Deadline& deadline) {
  std::vector<FacetResult> results;
  results.reserve(facets.size());
  for (std::size_t i = 0; i < facets.size(); ++i) {
    results.push_back(merge_facet(i, facets[i].limit, asked, groups, replies, deadline));
  }
  for (std::size_t extra = facets.size(); extra < asked.facets.size(); ++extra) {
    const FieldRef& refined = asked.facets[extra].field;
    std::optional<FacetResult> member;
    for (std::size_t i = 0; i < facets.size(); ++i) {
      if (facets[i].kind == FacetQuery::Kind::members && facets[i].field.field == refined.field) {
        if (!member) {
          member = merge_facet(extra, facets[i].limit, asked, groups, replies, deadline);
        }
        replace_member(results[i].buckets, *refined.member, member->buckets);
      }
    }
  }
  return results;
}

}  // namespace freshet::coordinate

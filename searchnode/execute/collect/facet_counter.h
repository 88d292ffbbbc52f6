#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "searchnode/execute/collect/label_table.h"
#include "searchnode/execute/field_reader.h"
#include "searchnode/query/column_query.h"

namespace freshet::execute {

/// Counts one facet over the segments of a view. The facet and the view must outlive it.
///
/// Where it can, it counts in an array by the number that the segment stores, and names the buckets only when the
/// segment is done. Otherwise it finds the bucket of each value as it comes.
class FacetCounter {
 public:
  /// With a `grouping`, it counts groups.
  FacetCounter(const FacetQuery& facet, const Grouping* grouping);

  /// What follows is of this segment, in which no more than `expected` documents match.
  void begin(const Segment& segment, std::size_t expected);
  /// `groups` has each document's group if the query is grouped.
  void add(Docs docs, const std::uint32_t* groups);
  /// `places` renumbers the groups that buckets are to list; if empty, they list none.
  FacetResult finish(std::span<const std::uint32_t> places);
  std::size_t memory_bytes() const {
    return labels_.memory_bytes() + counts_.size() * sizeof counts_[0] + memberships_.size() * sizeof memberships_[0] +
           tallies_.capacity() * sizeof tallies_[0] + index::bytes_of(group_buckets_) +
           index::bytes_of(known_buckets_) + (spellings_.empty() ? 0 : spellings_.front().memory_bytes());
  }

 private:
  enum class Method { by_number, by_entry, by_bounds, extremes, by_value, groups };
  /// The buckets in which a group has been counted: any of the earliest, which tend to be the fullest, and one other.
  /// That is all for a product's brand or its variants' sizes. The rest go to `memberships_`.
  struct GroupBuckets {
    static constexpr std::uint32_t kEarly = 32;

    std::uint32_t early = 0;  ///< a bit for each
    std::uint32_t later = 0;
  };

  Method choose_method(std::size_t expected);
  void add_by_number(Docs docs);
  void add_by_bounds(Docs docs);
  void add_extremes(Docs docs);
  void add_by_value(Docs docs);
  /// Moves the counts of the array into their buckets.
  void flush();

  void begin_groups(std::uint64_t affordable);
  void add_groups(Docs docs, const std::uint32_t* groups);
  template <typename MakeLabel>
  std::uint32_t known_bucket(std::uint64_t place, MakeLabel make_label);
  void count_group(std::uint32_t bucket, std::uint32_t group);

  /// Whether a bucket may hold several of the values that a segment stores.
  bool merges_values() const;
  /// Gives the buckets of a folded field the counts of their spellings.
  void add_spellings(std::span<const std::uint32_t> chosen, std::span<FacetBucket> buckets);
  Label label_of_entry(Ordinal entry) const;
  /// The bucket of a value, which it also notes for `stats`; or `kNoOrdinal`.
  std::uint32_t bucket_of(Label label, bool known_new = false);
  /// The buckets to list, in their order.
  std::vector<std::uint32_t> choose_buckets() const;

  const FacetQuery& facet_;
  const Grouping* grouping_;
  LabelTable labels_;
  std::vector<std::uint64_t> counts_;                                 ///< by bucket
  std::vector<std::pair<std::uint32_t, std::uint32_t>> memberships_;  ///< of buckets and groups, with repeats
  ScalarView min_;
  ScalarView max_;
  std::vector<GroupBuckets> group_buckets_;  ///< by group
  /// For a folded field: the same facet without folding, and its one counter.
  std::unique_ptr<const FacetQuery> unfolded_;
  std::vector<FacetCounter> spellings_;

  std::optional<FieldReader> reader_;
  Method method_ = Method::by_value;
  std::vector<std::uint32_t> tallies_;        ///< by entry, or by number from the least on, after one for null
  std::vector<std::uint32_t> known_buckets_;  ///< for groups: by entry, or by number from the least on
};

}  // namespace freshet::execute

#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "searchnode/execute/collect/label_table.h"
#include "searchnode/execute/collect/value_coder.h"
#include "searchnode/query/column_query.h"

namespace freshet::execute {

/// Counts one facet over the segments of a view. The facet and the view must outlive it.
///
/// Where it can, it tallies the codes that a segment stores, and in the end reads the names of only those that may be
/// among the fullest. Otherwise it finds the bucket of each value as it comes.
class FacetCounter {
 public:
  /// With a `grouping`, it counts groups.
  FacetCounter(const FacetQuery& facet, const Grouping* grouping);

  /// What follows is of this segment, in which no more than `expected` documents match.
  void begin(const Segment& segment, std::size_t expected);
  /// In place of `begin`, for a segment whose documents have been counted already: `add` then does nothing.
  void take(const ValueCoder& coder, std::shared_ptr<const Tallies> tallies);
  /// `groups` has each document's group if the query is grouped.
  void add(Docs docs, const std::uint32_t* groups);
  /// `places` renumbers the groups that buckets are to list; if empty, they list none.
  FacetResult finish(std::span<const std::uint32_t> places);
  std::size_t memory_bytes() const;

 private:
  enum class Method { none, by_code, by_bounds, extremes, by_value, groups };
  /// A segment's counts that are not in the buckets yet.
  struct Counted {
    ValueCoder coder;
    std::shared_ptr<const Tallies> tallies;

    std::size_t size() const { return tallies->all().size(); }
    std::uint32_t count_of(const ScalarView& value) const;
  };
  /// The buckets in which a group has been counted: any of the earliest, which tend to be the fullest, and one other.
  /// That is all for a product's brand or its variants' sizes. The rest go to `memberships_`.
  struct GroupBuckets {
    static constexpr std::uint32_t kEarly = 32;

    std::uint32_t early = 0;  ///< a bit for each
    std::uint32_t later = 0;
  };

  Method choose_method(std::size_t expected);
  void add_by_bounds(Docs docs);
  void add_extremes(Docs docs);
  void add_by_value(Docs docs);
  void end_segment();
  /// Moves to the buckets at least all that `choose_buckets` would choose.
  void flush();
  void flush_whole(const Counted& counted);
  /// Tells whether the fullest of each segment, `depth` times the limit, are enough, and if so moves them.
  bool flush_fullest(std::size_t depth);

  void begin_groups(std::uint64_t affordable);
  void add_groups(Docs docs, const std::uint32_t* groups);
  template <typename MakeLabel>
  std::uint32_t known_bucket(std::uint64_t place, MakeLabel make_label);
  void count_group(std::uint32_t bucket, std::uint32_t group);

  /// Gives the buckets of a folded field the counts of their spellings.
  void add_spellings(std::span<const std::uint32_t> chosen, std::span<FacetBucket> buckets);
  Label label_of_entry(const FieldReader& reader, Ordinal entry) const;
  Label label_of_code(const ValueCoder& coder, ValueCode code) const;
  /// The bucket of a value, which it also notes for `stats`; or `kNoOrdinal`.
  std::uint32_t bucket_of(Label label, bool known_new = false);
  /// The buckets to list, in their order.
  std::vector<std::uint32_t> choose_buckets() const;

  const FacetQuery& facet_;
  const Grouping* grouping_;
  LabelTable labels_;
  std::vector<std::uint64_t> counts_;                                 ///< by bucket
  std::vector<std::pair<std::uint32_t, std::uint32_t>> memberships_;  ///< of buckets and groups, with repeats
  std::vector<Counted> counted_;
  ScalarView min_;
  ScalarView max_;
  std::vector<GroupBuckets> group_buckets_;  ///< by group
  /// For a folded field: the same facet without folding, and its one counter.
  std::unique_ptr<const FacetQuery> unfolded_;
  std::vector<FacetCounter> spellings_;

  std::optional<FieldReader> reader_;
  Method method_ = Method::none;
  std::optional<ValueCoder> coder_;
  TallyCounter counter_;
  std::vector<std::uint32_t> known_buckets_;  ///< for groups: by entry, or by number from the least on
};

}  // namespace freshet::execute

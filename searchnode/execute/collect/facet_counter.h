#pragma once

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
  FacetCounter(const FacetQuery& facet, bool grouped);

  /// What follows is of this segment, in which no more than `expected` documents match.
  void begin(const Segment& segment, std::size_t expected);
  /// `groups` has each document's group if the query is grouped.
  void add(Docs docs, const std::uint32_t* groups);
  /// `places` renumbers the groups that buckets are to list; if empty, they list none.
  FacetResult finish(std::span<const std::uint32_t> places);
  std::size_t memory_bytes() const {
    return labels_.memory_bytes() + counts_.size() * sizeof counts_[0] + memberships_.size() * sizeof memberships_[0] +
           tallies_.capacity() * sizeof tallies_[0];
  }

 private:
  enum class Method { by_number, by_entry, by_bounds, extremes, by_value };

  Method choose_method(std::size_t expected);
  void add_by_number(Docs docs);
  void add_by_bounds(Docs docs);
  void add_extremes(Docs docs);
  void add_by_value(Docs docs, const std::uint32_t* groups);
  /// Moves the counts of the array into their buckets.
  void flush();

  Label label_of_entry(Ordinal entry) const;
  /// The bucket of a value, which it also notes for `stats`; or `kNoOrdinal`.
  std::uint32_t bucket_of(Label label, bool known_new = false);
  /// The buckets to list, in their order.
  std::vector<std::uint32_t> choose_buckets() const;

  const FacetQuery& facet_;
  bool grouped_;
  LabelTable labels_;
  std::vector<std::uint64_t> counts_;                                 ///< by bucket
  std::vector<std::pair<std::uint32_t, std::uint32_t>> memberships_;  ///< of buckets and groups, with repeats
  ScalarView min_;
  ScalarView max_;

  std::optional<FieldReader> reader_;
  Method method_ = Method::by_value;
  std::vector<std::uint32_t> tallies_;  ///< by entry, or by number from the least on, after one for null
};

}  // namespace freshet::execute

#pragma once

#include <vector>

#include "searchnode/execute/collect/label_table.h"
#include "searchnode/execute/collect/top_hits.h"

namespace freshet::execute {

/// The groups of `group_by`, each with its count and its first document.
class GroupTable {
 public:
  GroupTable(const Grouping& grouping, const HitOrder& order) : grouping_(grouping), order_(order) {}

  /// What follows is of this segment, in which no more than `expected` documents match.
  void begin(const Segment& segment, std::size_t expected);
  /// Numbers the documents' groups, and counts nothing.
  void identify(Docs docs, std::uint32_t* groups);
  void add(SegmentQuery& query, std::uint32_t segment, Docs docs);

  std::uint64_t total() const;
  std::size_t memory_bytes() const { return labels_.memory_bytes() + groups_.size() * sizeof(Members); }
  /// Offers the first document of every group that is not skipped.
  void offer_heads(TopHits& top);
  /// For one of those documents.
  void describe(const Segment& segment, DocId doc, Hit& hit);
  /// By value. `places` gets the place there of each group's number.
  std::vector<Group> list(std::vector<std::uint32_t>& places) const;

 private:
  struct Members {
    std::uint64_t count = 0;
    Candidate first;
  };

  std::uint32_t id_of(const ScalarView& value);

  const Grouping& grouping_;
  const HitOrder& order_;
  LabelTable labels_;
  std::vector<Members> groups_;
  std::optional<FieldReader> reader_;
  std::vector<std::uint32_t> by_ordinal_;  ///< of the segment's dictionary, where that is worth keeping
};

}  // namespace freshet::execute

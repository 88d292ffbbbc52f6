#pragma once

#include <span>
#include <vector>

#include "searchnode/execute/collect/group_ids.h"
#include "searchnode/execute/collect/top_hits.h"

namespace freshet::execute {

/// The groups of a query: how many there are, and which documents head those of the page. All that it is given must
/// outlive it.
///
/// For a first page, `top` merely keeps one hit of each group, so that every way to pass over poor matches still works.
/// After a cursor that is not enough: a group is out if *any* of its documents came before. Then, and for very many
/// hits, the table `keeps_heads`: the first document of every group.
class GroupTable {
 public:
  GroupTable(const ReadView& view, const ColumnQuery& query, TopHits& top);

  /// If so, every match must be added here, and none offered to `top`.
  bool keeps_heads() const { return keeps_heads_; }

  /// What follows is of this segment, in which no more than `expected` documents match. Either all matches of the view
  /// are added, or none.
  void begin(std::uint32_t segment, std::size_t expected);
  /// Gives each document's group, valid until the next call, and counts nothing.
  const std::uint32_t* identify(Docs docs);
  /// The same, and counts them.
  const std::uint32_t* add(SegmentQuery& query, Docs docs);

  /// Completes `top`, and the total and the list of groups. Gives the place in that list of each group, if it has one.
  std::vector<std::uint32_t> finish(ColumnResult& result);
  /// Adds to each hit what the query wants to know of its group.
  void describe(std::span<const Candidate> heads, std::span<Hit> hits, Deadline& deadline);
  std::size_t memory_bytes() const { return ids_.memory_bytes() + index::bytes_of(counts_) + index::bytes_of(heads_); }

 private:
  void keep_heads(SegmentQuery& query, Docs docs);
  void offer_heads();
  std::vector<std::uint32_t> list(std::vector<Group>& listed) const;

  const ReadView& view_;
  const ColumnQuery& query_;
  const Grouping& grouping_;
  TopHits& top_;
  GroupIds ids_;
  bool keeps_heads_;
  bool counted_ = false;
  std::uint32_t segment_ = 0;
  PerDoc<std::uint32_t> run_;
  std::vector<std::uint32_t> counts_;  ///< by group
  std::vector<Candidate> heads_;       ///< by group
};

}  // namespace freshet::execute

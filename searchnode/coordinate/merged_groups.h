#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "searchnode/execute/deadline.h"
#include "searchnode/query/messages.h"

namespace freshet::coordinate {

/// The groups that the columns list, joined by value: a group's documents may lie in any of them. Empty where the
/// query lists none.
class MergedGroups {
 public:
  MergedGroups() = default;
  MergedGroups(std::span<const TaskResult> replies, execute::Deadline& deadline);

  const std::vector<Group>& groups() const { return groups_; }
  /// The position in `groups()` of one that a column has listed.
  std::size_t place_of(const Scalar& value) const;
  /// The same from its position in one reply.
  std::uint32_t place_of(std::size_t reply, std::uint32_t place) const { return places_[reply].at(place); }

  /// A group that an earlier page showed looks new to a column that holds only its later documents. Whether such groups
  /// have taken places among a column's hits that others may have needed, so that it must be asked again.
  bool crowd_out_hits(const ColumnQuery& query, std::span<const TaskResult> replies) const;
  /// The groups that earlier pages showed, and `known`, in order.
  std::vector<Scalar> passed(std::vector<Scalar> known) const;

 private:
  std::vector<Group> groups_;  ///< by value
  std::vector<std::vector<std::uint32_t>> places_;
};

inline bool lists_groups(const ColumnQuery& query) {
  return query.group_by && query.group_by->list;
}

}  // namespace freshet::coordinate

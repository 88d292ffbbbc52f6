#pragma once

#include <mutex>
#include <vector>

#include "searchnode/index/write/merge_policy.h"
#include "searchnode/index/write/versions.h"

namespace freshet::index {

/// Rewrites segments and fields while updates go on. It works from a snapshot, then carries over what has been deleted
/// or set since: most of that without a lock, and the last of it in its turn. Thread-safe: threads get different
/// segments.
class Merger {
 public:
  Merger(Versions& versions, DocId ordered_from) : versions_(versions), ordered_from_(ordered_from) {}

  /// Does one merge that the rule asks for. Returns how many documents it read: 0 if there was none.
  std::uint64_t merge(const MergeRule& rule);
  /// Rebuilds the order and dictionary of every field that is `needs_rebuild`. Returns whether there was one.
  bool refresh_fields();

 private:
  class Claim;

  bool is_claimed(const Segment& segment) const;
  std::vector<Segment> choose(const CollectionState& collection, const MergeRule& rule) const;
  void merge(CollectionIndex collection, std::vector<Segment> sources);
  void refresh(CollectionIndex collection, const Segment& segment, FieldIndex field);

  Versions& versions_;
  DocId ordered_from_;
  /// Held from taking a snapshot until its segments are claimed, so that none of them is replaced in between.
  std::mutex claims_mutex_;
  std::vector<const StringTable*> claimed_;  ///< the keys of the segments that are being rewritten
};

}  // namespace freshet::index

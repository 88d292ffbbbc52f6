#pragma once

#include <optional>
#include <vector>

#include "searchnode/index/segment/segment.h"

namespace freshet::index {

/// The parts of a segment that can change, as they once stood. It keeps none of the rest alive.
class SegmentBaseline {
 public:
  explicit SegmentBaseline(const Segment& segment);

  /// Writes what has been deleted and set since, in a later snapshot of the same segment.
  void save_changes(const Segment& segment, ArchiveWriter& out) const;
  /// Does that again, to a segment that stands as the baseline did.
  static void restore_changes(Segment& segment, ArchiveReader& in);

 private:
  Bits deletions_;
  std::vector<std::optional<DocValues>> values_;  ///< by field
};

}  // namespace freshet::index

#pragma once

#include <iosfwd>
#include <unordered_map>

#include "searchnode/index/column_state.h"
#include "searchnode/index/segment/segment_baseline.h"

/// A checkpoint is a whole index, and then any number of increments, each of which holds what changed since the one
/// before. docs/formats.md describes both.
namespace freshet::index {

void write_checkpoint(const ColumnState& state, std::ostream& out);
/// Text of another analysis version is indexed again, which `reanalyzed` is told. Throws `FormatError`.
ColumnState read_checkpoint(Generation generation, Column column, std::istream& in, bool* reanalyzed = nullptr);

/// What a checkpoint holds so far, as much as it takes to write the next increment.
class CheckpointBaseline {
 public:
  explicit CheckpointBaseline(const ColumnState& state);

  /// The memory of the segments that an increment would have to hold whole.
  std::size_t new_bytes(const ColumnState& state) const;
  void write_increment(const ColumnState& state, std::ostream& out) const;

 private:
  struct Known {
    std::uint32_t place;  ///< in its collection
    SegmentBaseline baseline;
  };

  Sequence next_;
  std::unordered_map<std::uint64_t, Known> segments_;  ///< by id
};

/// `earlier` is what the checkpoint held before the increment. Throws `FormatError`.
ColumnState read_increment(const ColumnState& earlier, std::istream& in);

}  // namespace freshet::index

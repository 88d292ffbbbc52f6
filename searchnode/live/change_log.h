#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "common/runtime/time.h"
#include "searchnode/index/column_index.h"
#include "searchnode/live/change_set.h"

namespace freshet::live {

/// The updates of a column in [`from`, `next`), in consecutive sets. Immutable.
struct RecentChanges {
  struct Step {
    Sequence next{};
    std::shared_ptr<const ChangeSet> changes;
  };

  Sequence from{};
  Sequence next{};
  std::vector<Step> steps = {};
  std::optional<index::ReadView> view = {};  ///< at `next`

  /// False if a response that was made at `since` still holds at `next`.
  bool touch(const ColumnRequest& request, Sequence since) const;
  /// Whether it may rest on a state that `touch` cannot see.
  bool hide_state_from(const ColumnRequest& request, Sequence since) const;
};

/// Keeps the last half second of an index's changes, for as long as somebody asks for them: each set pins two views,
/// and the writer has to copy the pages that those hold. Not thread-safe.
class ChangeLog {
 public:
  /// Adds what has happened since the last call.
  RecentChanges cut(const std::shared_ptr<const index::ColumnIndex>& index, TimePoint now);
  /// Whether nobody has asked lately.
  bool is_idle(TimePoint now) const;

 private:
  void reset();

  std::weak_ptr<const index::ColumnIndex> index_;
  RecentChanges recent_;
  std::deque<TimePoint> cut_at_;  ///< for each step
  TimePoint asked_at_{};
};

}  // namespace freshet::live

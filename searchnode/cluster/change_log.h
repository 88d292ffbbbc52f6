#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "common/runtime/time.h"
#include "searchnode/index/column_index.h"
#include "searchnode/query/operation.h"

namespace freshet {
class ChangeSet;
}

namespace freshet::cluster {

/// The updates of a column in [`from`, `next`), in consecutive sets. Immutable.
struct RecentChanges {
  struct Step {
    Sequence next{};
    std::shared_ptr<const ChangeSet> changes;
  };

  Sequence from{};
  Sequence next{};
  std::vector<Step> steps = {};

  /// False if a response that was made at `since` still holds at `next`.
  bool touch(const query::ColumnRequest& request, Sequence since) const;
};

/// Keeps the last half second of an index's changes, for as long as somebody asks for them: each set pins two views,
/// and the writer has to copy the pages that those hold. Thread-safe.
class ChangeLog {
 public:
  /// Adds what has happened since the last call.
  RecentChanges cut(const std::shared_ptr<const ColumnIndex>& index, TimePoint now);
  /// Lets go of everything if nobody has asked lately.
  void expire(TimePoint now);
  void clear();

 private:
  void reset();

  std::mutex mutex_;
  std::weak_ptr<const ColumnIndex> index_;
  std::optional<ReadView> view_;  ///< at `recent_.next`
  RecentChanges recent_;
  std::deque<TimePoint> cut_at_;  ///< for each step
  TimePoint asked_at_{};
};

}  // namespace freshet::cluster

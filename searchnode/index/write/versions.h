#pragma once

#include <memory>
#include <mutex>

#include "searchnode/index/column_state.h"

namespace freshet::index {

/// A column's current state, and the snapshots that readers take of it. A snapshot is made only when one is asked for,
/// so while no reader holds one, an update stores in place and copies nothing. Thread-safe.
class Versions {
 public:
  /// The right to change the state, which updates and merges take in turns. Its holder reads the state without a lock,
  /// and keeps readers out only within `change`.
  class Turn {
   public:
    explicit Turn(Versions& versions) : versions_(versions), lock_(versions.turn_mutex_) {}

    const ColumnState& state() const { return versions_.state_; }
    /// `edit` must be brief. No reader sees a part of what it does.
    template <typename Edit>
    void change(Edit edit) {
      const std::lock_guard lock(versions_.state_mutex_);
      versions_.snapshot_.reset();
      edit(versions_.state_);
    }

   private:
    Versions& versions_;
    std::lock_guard<std::mutex> lock_;
  };

  explicit Versions(ColumnState state) : state_(std::move(state)) {}

  std::shared_ptr<const ColumnState> snapshot() const {
    const std::lock_guard lock(state_mutex_);
    if (!snapshot_) {
      snapshot_ = std::make_shared<const ColumnState>(state_);
    }
    return snapshot_;
  }
  Sequence next() const {
    const std::lock_guard lock(state_mutex_);
    return state_.next;
  }

 private:
  std::mutex turn_mutex_;  ///< taken before the other
  mutable std::mutex state_mutex_;
  ColumnState state_;
  mutable std::shared_ptr<const ColumnState> snapshot_;
};

}  // namespace freshet::index

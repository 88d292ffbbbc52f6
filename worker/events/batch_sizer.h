#pragma once

#include <algorithm>
#include <chrono>

#include "common/runtime/time.h"

namespace freshet::events {

/// Decides how many events share a SQL consumer's next transaction: enough to spread the cost of a commit, few enough
/// that the application never waits long for a row. A failed batch goes back to the head of the queue, so asking for
/// half of it, and so on, corners the event at fault.
class BatchSizer {
 public:
  static constexpr std::chrono::milliseconds kTarget{20};
  /// Well below `deadlock_timeout`, so that a batch has given way before PostgreSQL would look for a victim.
  static constexpr std::chrono::milliseconds kDeadline{100};

  explicit BatchSizer(int limit) : limit_(limit) {}

  int next() const { return suspects_ > 0 ? std::max(1, suspects_ / 2) : size_; }

  void on_success(int events, Duration took) {
    suspects_ = std::max(0, suspects_ - events);
    if (took > kTarget) {
      size_ = std::max(1, std::min(size_, static_cast<int>(events * kTarget / took)));
    } else if (events >= size_) {
      size_ = std::min(limit_, size_ * 2);
    }
  }

  void on_failure(int events) {
    suspects_ = events > 1 ? events : 0;
    size_ = std::max(1, size_ / 2);
  }

  /// The events have become slower, by an unknown factor.
  void on_deadline() {
    suspects_ = 0;
    size_ = 1;
  }

 private:
  int limit_;
  int size_ = 1;
  int suspects_ = 0;  ///< events at the head of the queue, one of which fails
};

}  // namespace freshet::events

#pragma once

#include <algorithm>
#include <cstdint>

#include "common/runtime/time.h"

namespace freshet::publish {

/// Holds sending to a rate. A sender that was idle, or woke late, may make up for one millisecond.
class Pacer {
 public:
  explicit Pacer(std::uint32_t megabits_per_second) : megabits_per_second_(megabits_per_second) {}

  /// When the next burst may go.
  TimePoint free_at() const { return free_at_; }

  void spend(std::size_t bytes, TimePoint now) {
    free_at_ = std::max(free_at_, now - std::chrono::milliseconds(1)) +
               std::chrono::nanoseconds(bytes * 8000 / megabits_per_second_);
  }

 private:
  std::uint32_t megabits_per_second_;
  TimePoint free_at_;
};

}  // namespace freshet::publish

#pragma once

#include <chrono>
#include <functional>
#include <string>

#include "common/runtime/time.h"

namespace freshet::jobs {

/// The instants at which a job is due. Holds no clock.
class Schedule {
 public:
  /// Multiples of `interval` since 1970.
  static Schedule every(std::chrono::milliseconds interval);
  /// Throws `UsageError` for a wrong expression or zone, and for a date that never comes.
  static Schedule cron(const std::string& expression, const std::string& zone);

  /// The first tick after `time`.
  WallTime next_after(WallTime time) const { return next_after_(time); }
  /// The last tick that is not after `time`.
  WallTime latest_until(WallTime time) const;
  /// For people. The primary keeps it too, to tell when a schedule has changed.
  const std::string& text() const { return text_; }

 private:
  Schedule(std::string text, std::function<WallTime(WallTime)> next_after)
      : text_(std::move(text)), next_after_(std::move(next_after)) {}

  std::string text_;
  std::function<WallTime(WallTime)> next_after_;
};

}  // namespace freshet::jobs

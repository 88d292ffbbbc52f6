#pragma once

#include "common/runtime/time.h"

namespace freshet::api {

/// Tells whether the thread that calls it has lately been short of time, as opposed to idle, stopped or swapped out:
/// only then does refusing requests help those behind them. Not thread-safe.
class BusyGauge {
 public:
  bool is_busy(TimePoint now);

 private:
  TimePoint sampled_at_{};
  Duration used_{};  ///< the thread's CPU time by then
  bool busy_ = false;
};

}  // namespace freshet::api

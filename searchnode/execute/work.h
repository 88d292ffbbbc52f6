#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "common/runtime/fiber.h"
#include "searchnode/execute/budget.h"
#include "searchnode/execute/deadline.h"
#include "searchnode/query/failure.h"

namespace freshet::execute {

/// A computation that runs a slice of time at once, within a request's budget, and goes on where it paused. One thread
/// at a time may use it. If it is destroyed while paused, its body is unwound.
class Work {
 public:
  using Body = std::function<void(Deadline)>;

  Work(std::shared_ptr<Budget> budget, Body body);
  ~Work();

  /// Runs until the body ends, which gives true, or checks its deadline after the slice is over.
  bool run(Duration slice);
  /// Whether its time is up or its request is cancelled, so that the next `run` only unwinds it.
  bool is_doomed(TimePoint now) const;
  /// Once it has ended: what the body threw.
  std::optional<Failure>& failure() { return failure_; }

 private:
  friend class Deadline;

  void run_body();
  void pause_if_due();

  std::shared_ptr<Budget> budget_;
  Body body_;
  std::optional<Failure> failure_;
  TimePoint slice_ends_{};
  bool abandoned_ = false;
  Fiber fiber_;
};

}  // namespace freshet::execute

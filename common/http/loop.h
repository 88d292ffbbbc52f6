#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <thread>

#include "common/runtime/time.h"

namespace boost::asio {
class io_context;
}

namespace freshet::http {

/// A thread that runs an event loop. Whatever belongs to a loop is touched on its thread alone, and so needs no lock.
class Loop {
 public:
  /// `index` tells a program's loops apart, so that it can keep state for each.
  explicit Loop(std::size_t index = 0);
  ~Loop();

  /// Runs `task` on the loop, later. Thread-safe.
  void post(std::function<void()> task);
  /// Waits for the thread to end; tasks that have not run never will. Objects that belong to the loop may then be
  /// destroyed from any thread.
  void stop();
  /// After `stop`: destroys the tasks that have not run, and what they hold.
  void discard_tasks();

  std::size_t index() const { return index_; }
  boost::asio::io_context& context();

 private:
  class Context;

  std::size_t index_;
  std::unique_ptr<Context> context_;
  std::thread thread_;
};

/// Calls a function on its loop once a time has come, unless it is cancelled, set again or destroyed before.
class Timer {
 public:
  explicit Timer(Loop& loop);
  ~Timer();
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;

  /// The loop holds `task` until it runs, or until just after it is cancelled. So the task may own its timer.
  void set(TimePoint when, std::function<void()> task);
  void cancel();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace freshet::http

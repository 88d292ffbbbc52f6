#pragma once

#include <functional>
#include <memory>

namespace freshet {

/// A function with a stack of its own, which can stop anywhere and be resumed later, by any thread. One that never
/// suspends costs two jumps, since each thread keeps a spare stack. Do not destroy it while it is suspended.
class Fiber {
 public:
  /// `body` must not throw.
  explicit Fiber(std::function<void()> body);
  ~Fiber();
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  /// Starts the body or goes on with it, and returns when it suspends or ends.
  void resume();
  /// From within the body, and not from a `catch` block: the exceptions being handled belong to the thread.
  void suspend();
  bool is_suspended() const { return stack_ != nullptr; }

 private:
  struct Stack;

  std::function<void()> body_;
  std::unique_ptr<Stack> stack_;  ///< from its start to its end
  bool ended_ = false;
};

}  // namespace freshet

#pragma once

#include <cstddef>
#include <functional>

#include "common/runtime/time.h"
#include "searchnode/query/query_error.h"

namespace freshet::execute {

class Work;

/// How running code keeps to the budget of its `Work`. Every loop whose length the query or the data decides reports
/// its steps here, and whatever grows with them reports its bytes. Cheap to copy; one without work sets no limit.
class Deadline {
 public:
  Deadline() = default;
  explicit Deadline(Work& work) : work_(&work) {}

  /// A step is a few nanoseconds of work, such as a test of one document. Calls `check` once in a while.
  void spend(std::size_t steps) {
    spent_ += steps;
    if (spent_ >= kStepsBetweenLooks) [[unlikely]] {
      spent_ = 0;
      check();
    }
  }
  /// Throws `DeadlineExceeded`. It may pause, and return on another thread: hold no lock and nothing thread-local.
  void check() const;

  /// For memory that stays until the request is answered. Throws `QueryError`.
  void hold(std::size_t bytes) const;
  void release(std::size_t bytes) const;

 private:
  static constexpr std::size_t kStepsBetweenLooks = 2048;

  Work* work_ = nullptr;
  std::size_t spent_ = 0;
};

/// A comparison with which a long sort or merge keeps to the deadline.
template <typename Less = std::ranges::less>
auto spending(Deadline& deadline, Less less = {}) {
  return [&deadline, less](const auto& a, const auto& b) {
    deadline.spend(4);
    return less(a, b);
  };
}

/// Memory that counts against a request's budget for as long as this object lives.
class HeldMemory {
 public:
  explicit HeldMemory(Deadline deadline) : deadline_(deadline) {}
  HeldMemory(const HeldMemory&) = delete;
  HeldMemory& operator=(const HeldMemory&) = delete;
  ~HeldMemory() { deadline_.release(bytes_); }

  /// Throws `QueryError`.
  void grow_to(std::size_t bytes) {
    if (bytes > bytes_) {
      deadline_.hold(bytes - bytes_);
      bytes_ = bytes;
    }
  }

 private:
  Deadline deadline_;
  std::size_t bytes_ = 0;
};

}  // namespace freshet::execute

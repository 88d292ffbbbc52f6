#pragma once

#include <cstddef>

#include "common/runtime/time.h"
#include "searchnode/query/query_error.h"

namespace freshet::execute {

/// Looks at the clock once in a while. Every loop whose length the query or the data decides reports its work here.
class Deadline {
 public:
  explicit Deadline(TimePoint at) : at_(at) {}

  /// A step is a few nanoseconds of work, such as a test of one document. Throws `DeadlineExceeded`.
  void spend(std::size_t steps) {
    spent_ += steps;
    if (spent_ >= kStepsBetweenLooks) [[unlikely]] {
      spent_ = 0;
      if (Clock::now() > at_) {
        throw DeadlineExceeded();
      }
    }
  }

 private:
  static constexpr std::size_t kStepsBetweenLooks = 2048;

  TimePoint at_;
  std::size_t spent_ = 0;
};

}  // namespace freshet::execute

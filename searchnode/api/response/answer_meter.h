#pragma once

#include <string>

#include "searchnode/execute/deadline.h"

namespace freshet::api {

/// Counts the time and the memory that writing an answer takes against its request's budget. `out` must outlive it.
class AnswerMeter {
 public:
  AnswerMeter(const std::string& out, execute::Deadline deadline) : out_(out), deadline_(deadline) {}

  /// Call it after each part that the request or the data can multiply. It may pause or throw, as a `Deadline` does.
  void count() {
    const std::size_t written = out_.size() - counted_;
    if (written >= kBytesBetweenCounts) {
      counted_ = out_.size();
      deadline_.hold(written);
      deadline_.check();
    }
  }
  execute::Deadline& deadline() { return deadline_; }

 private:
  static constexpr std::size_t kBytesBetweenCounts = 16 << 10;

  const std::string& out_;
  execute::Deadline deadline_;
  std::size_t counted_ = 0;
};

}  // namespace freshet::api

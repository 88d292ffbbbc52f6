#pragma once

#include <map>
#include <mutex>
#include <string>

#include "common/runtime/time.h"

namespace freshet::worker {

/// What is wrong at present, by subject, for a worker's status. Thread-safe.
class Problems {
 public:
  /// An empty text says that nothing is wrong.
  void set(const std::string& subject, std::string text);
  /// The subject is at work again. Its problem ends after `probation`, unless it is set anew.
  void retrying(const std::string& subject, Duration probation);

  std::map<std::string, std::string> current() const;
  /// On one line of limited length; empty if there are none.
  std::string summary() const;

 private:
  struct Problem {
    std::string text;
    TimePoint ends = TimePoint::max();
  };

  mutable std::mutex mutex_;
  std::map<std::string, Problem> problems_;
};

}  // namespace freshet::worker

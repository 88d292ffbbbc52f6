#pragma once

#include <stdexcept>
#include <string>

#include "common/http/problem.h"

namespace freshet::inline query {

using http::Problem;

/// A request that is refused. `what()` is the problem's `detail`, and holds nothing that the request's scope hides.
class QueryError : public std::runtime_error {
 public:
  explicit QueryError(const std::string& detail, Problem problem = Problem::invalid_parameter)
      : std::runtime_error(detail), problem_(problem) {}

  Problem problem() const { return problem_; }

 private:
  Problem problem_;
};

/// A query that passes one of the stated limits. The message names the limit and is meant for the client.
class TextLimitError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class DeadlineExceeded : public std::runtime_error {
 public:
  DeadlineExceeded() : std::runtime_error("the search took longer than timeout_ms allows; narrow it, or allow more") {}
};

}  // namespace freshet::inline query

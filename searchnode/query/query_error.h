#pragma once

#include <stdexcept>
#include <string>

namespace freshet::inline query {

/// A request that is refused. `what()` is the problem's `detail`, and holds nothing that the request's scope hides.
class QueryError : public std::runtime_error {
 public:
  /// The numbers are HTTP's.
  enum class Status { bad_request = 400, forbidden = 403, not_found = 404 };

  explicit QueryError(const std::string& detail, Status status = Status::bad_request)
      : std::runtime_error(detail), status_(status) {}

  Status status() const { return status_; }

 private:
  Status status_;
};

/// A query that passes one of the stated limits. The message names the limit and is meant for the client.
class TextLimitError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class DeadlineExceeded : public std::runtime_error {
 public:
  DeadlineExceeded() : std::runtime_error("the search took longer than it was allowed to") {}
};

}  // namespace freshet::inline query

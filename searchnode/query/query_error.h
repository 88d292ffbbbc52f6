#pragma once

#include <stdexcept>
#include <string>

namespace freshet::query {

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

}  // namespace freshet::query

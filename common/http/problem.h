#pragma once

#include <optional>
#include <string_view>

namespace freshet::http {

/// Every way in which a request can fail. The names are public, as the `code` of a problem document.
enum class Problem {
  malformed_request,
  invalid_parameter,
  invalid_cursor,
  answer_too_large,
  unauthorized,
  token_expired,
  forbidden,
  tls_required,
  unknown_route,
  unknown_collection,
  unknown_document,
  method_not_allowed,
  body_too_large,
  headers_too_large,
  internal_error,
  not_implemented,
  overloaded,
  unavailable,
  too_stale,
  timeout,
  not_caught_up,
};

int status_of(Problem problem);
std::string_view code_of(Problem problem);
std::optional<Problem> find_problem(std::string_view code);

}  // namespace freshet::http

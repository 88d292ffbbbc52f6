#include "common/http/problem.h"

#include <algorithm>
#include <array>

namespace freshet::http {
namespace {

struct ProblemEntry {
  Problem problem;
  int status;
  std::string_view code;
};

constexpr auto kProblems = std::to_array<ProblemEntry>({
    {Problem::malformed_request, 400, "malformed_request"},
    {Problem::invalid_parameter, 400, "invalid_parameter"},
    {Problem::invalid_cursor, 400, "invalid_cursor"},
    {Problem::answer_too_large, 400, "answer_too_large"},
    {Problem::unauthorized, 401, "unauthorized"},
    {Problem::token_expired, 401, "token_expired"},
    {Problem::forbidden, 403, "forbidden"},
    {Problem::tls_required, 403, "tls_required"},
    {Problem::unknown_route, 404, "unknown_route"},
    {Problem::unknown_collection, 404, "unknown_collection"},
    {Problem::unknown_document, 404, "unknown_document"},
    {Problem::method_not_allowed, 405, "method_not_allowed"},
    {Problem::body_too_large, 413, "body_too_large"},
    {Problem::headers_too_large, 431, "headers_too_large"},
    {Problem::internal_error, 500, "internal_error"},
    {Problem::not_implemented, 501, "not_implemented"},
    {Problem::overloaded, 503, "overloaded"},
    {Problem::unavailable, 503, "unavailable"},
    {Problem::too_stale, 503, "too_stale"},
    {Problem::timeout, 504, "timeout"},
    {Problem::not_caught_up, 504, "not_caught_up"},
});

}  // namespace

int status_of(Problem problem) {
  return std::ranges::find(kProblems, problem, &ProblemEntry::problem)->status;
}

std::string_view code_of(Problem problem) {
  return std::ranges::find(kProblems, problem, &ProblemEntry::problem)->code;
}

std::optional<Problem> find_problem(std::string_view code) {
  const auto* const found = std::ranges::find(kProblems, code, &ProblemEntry::code);
  return found == kProblems.end() ? std::nullopt : std::optional(found->problem);
}

}  // namespace freshet::http

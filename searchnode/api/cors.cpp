#include "searchnode/api/cors.h"

#include <algorithm>

namespace freshet::api {

// There is no `Vary`, since nothing that a node sends may be stored. No cookie grants anything, so credentials are
// never allowed and `*` is safe.
http::Headers cors_headers(std::span<const std::string> origins, const http::Request& request) {
  const std::string_view origin = origins.empty() ? std::string_view() : request.header("Origin");
  const auto allowed =
      std::ranges::find_if(origins, [&](const auto& known) { return known == "*" || known == origin; });
  if (origin.empty() || allowed == origins.end()) return {};
  return {{"Access-Control-Allow-Origin", *allowed}, {"Access-Control-Expose-Headers", "Retry-After"}};
}

http::Response preflight(std::span<const std::string> origins, const http::Request& request, std::string_view methods) {
  const std::string origin(request.header("Origin"));
  if (!origin.empty() && cors_headers(origins, request).empty()) {
    return http::problem(http::Problem::forbidden, "the origin " + origin + " is not among http.cors_origins");
  }
  return {.status = 204,
          .content_type = {},
          .headers = {{"Allow", std::string(methods)},
                      {"Access-Control-Allow-Methods", std::string(methods)},
                      {"Access-Control-Allow-Headers", "Authorization, *"},
                      {"Access-Control-Max-Age", "7200"}}};
}

}  // namespace freshet::api

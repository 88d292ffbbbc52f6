#include "searchnode/api/call.h"

#include "searchnode/api/instantsearch/instantsearch.h"

namespace freshet::api {

void Call::respond(http::Response response) const {
  response.headers.insert(response.headers.end(), cors.begin(), cors.end());
  request_metrics->record(route, response.status, Clock::now() - began);
  exchange->respond(std::move(response));
}

void Call::begin_stream(std::string_view content_type) const {
  http::Response head{.content_type = content_type, .headers = cors};
  head.headers.emplace_back("X-Accel-Buffering", "no");  // or nginx would hold events back
  request_metrics->record(route, head.status, Clock::now() - began);
  exchange->begin_stream(head);
}

void Call::refuse(Problem problem, std::string_view detail) const {
  http::Response response = http::problem(problem, detail);
  if (route != nullptr && route->is_instantsearch()) response.body = instantsearch::error_body(problem, detail);
  respond(std::move(response));
}

std::string Call::detail_of(const Failure& failure) const {
  return grant.admin && !failure.cause.empty() ? failure.detail + " (" + failure.cause + ")" : failure.detail;
}

}  // namespace freshet::api

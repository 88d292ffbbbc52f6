#include "common/http/message.h"

#include <strings.h>

#include <boost/beast/http/status.hpp>

#include "common/json/json_writer.h"

namespace freshet::http {

std::string_view find_header(const Headers& headers, std::string_view name) {
  for (const auto& [candidate, value] : headers) {
    if (candidate.size() == name.size() && strncasecmp(candidate.data(), name.data(), name.size()) == 0) {
      return value;
    }
  }
  return {};
}

std::string_view Request::path() const {
  return std::string_view(target).substr(0, target.find('?'));
}

std::string_view Request::query() const {
  const std::size_t mark = target.find('?');
  return mark == std::string::npos ? std::string_view() : std::string_view(target).substr(mark + 1);
}

std::string_view reason_phrase(int status) {
  return boost::beast::http::obsolete_reason(static_cast<boost::beast::http::status>(status));
}

Response problem(Problem kind, std::string_view detail) {
  const int status = status_of(kind);
  Response response{.status = status, .content_type = "application/problem+json"};
  JsonWriter json(response.body);
  json.begin_object();
  json.key("type").string("about:blank");
  json.key("title").string(reason_phrase(status));
  json.key("status").integer(status);
  json.key("code").string(code_of(kind));
  json.key("detail").string(detail);
  json.end_object();
  if (status == 503) {
    response.headers.emplace_back("Retry-After", "1");
  } else if (status == 401) {
    response.headers.emplace_back("WWW-Authenticate", "Bearer");
  }
  return response;
}

}  // namespace freshet::http

#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/http/problem.h"

namespace freshet::http {

using Headers = std::vector<std::pair<std::string, std::string>>;

/// The value of the first header of that name, in any case; empty if there is none.
std::string_view find_header(const Headers& headers, std::string_view name);

struct Request {
  std::string method = "GET";
  std::string target;  ///< path and query, percent-encoded
  Headers headers = {};
  std::string body = {};

  std::string_view header(std::string_view name) const { return find_header(headers, name); }
  /// The two parts of the target, still encoded.
  std::string_view path() const;
  std::string_view query() const;
};

struct Response {
  int status = 200;
  std::string_view content_type = "application/json";  ///< must outlive the response; a client leaves it empty
  std::string body = {};
  Headers headers = {};
  std::shared_ptr<const void> held = {};  ///< a server keeps it for as long as it keeps a large body
};

/// "Not Found" for 404.
std::string_view reason_phrase(int status);

/// An RFC 9457 problem document. A 503 says when to try again.
Response problem(Problem kind, std::string_view detail);

}  // namespace freshet::http

#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace freshet::http {

bool is_web_url(std::string_view text);

/// Without the credentials and the query, either of which may be secret.
std::string redacted_url(const std::string& url);

struct WebRequest {
  std::string url;
  std::vector<std::string> headers = {};
  std::optional<std::string_view> body = {};  ///< with one it is a POST; without, a GET that follows redirects
};

struct WebResponse {
  long status = 0;
  std::chrono::seconds retry_after{};  ///< by its `Retry-After`, of either form
};

/// HTTP and HTTPS through libcurl, keeping connections between requests. Not thread-safe.
class WebClient {
 public:
  WebClient();

  /// Streams the answer's body to `sink`. Calls `heartbeat` at least every 50 ms. Throws if there is no whole answer,
  /// or a callback throws.
  WebResponse send(const WebRequest& request, const std::function<void(std::string_view)>& sink,
                   const std::function<void()>& heartbeat);

 private:
  std::shared_ptr<void> transfers_;  ///< libcurl's multi handle
};

}  // namespace freshet::http

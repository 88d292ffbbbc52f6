#include "common/http/web_client.h"

#include <curl/curl.h>
#include <strings.h>

#include <array>
#include <cstdlib>
#include <stdexcept>

namespace freshet::http {
namespace {

constexpr int kWebCheckpointMs = 50;

struct Receiver {
  const std::function<void(std::string_view)>& sink;
  std::exception_ptr error;  ///< it must not pass through libcurl's frames
};

std::size_t receive_piece(char* data, std::size_t /*one*/, std::size_t size, void* context) {
  auto& receiver = *static_cast<Receiver*>(context);
  try {
    receiver.sink({data, size});
    return size;
  } catch (...) {
    receiver.error = std::current_exception();
    return 0;
  }
}

void describe_request(CURL* easy, const WebRequest& request) {
  curl_easy_setopt(easy, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(easy, CURLOPT_USERAGENT, "freshet");
  curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, 30L);
  if (const char* authorities = secure_getenv("SSL_CERT_FILE")) {
    curl_easy_setopt(easy, CURLOPT_CAINFO, authorities);
  }
  if (request.body) {
    curl_easy_setopt(easy, CURLOPT_POSTFIELDS, request.body->data());
    curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body->size()));
  } else {
    curl_easy_setopt(easy, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(easy, CURLOPT_MAXREDIRS, 10L);
    curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "");
    curl_easy_setopt(easy, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(easy, CURLOPT_LOW_SPEED_TIME, 300L);
  }
}

}  // namespace

bool is_web_url(std::string_view text) {
  const auto starts_with = [&](std::string_view scheme) {
    return text.size() > scheme.size() && strncasecmp(text.data(), scheme.data(), scheme.size()) == 0;
  };
  return starts_with("http://") || starts_with("https://");
}

std::string redacted_url(const std::string& url) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parts(curl_url(), curl_url_cleanup);
  if (curl_url_set(parts.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK) {
    return "the URL";
  }
  for (const CURLUPart part : {CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_QUERY, CURLUPART_FRAGMENT}) {
    curl_url_set(parts.get(), part, nullptr, 0);
  }
  char* text = nullptr;
  curl_url_get(parts.get(), CURLUPART_URL, &text, 0);
  const std::unique_ptr<char, decltype(&curl_free)> owned(text, curl_free);
  return text != nullptr ? text : "the URL";
}

WebClient::WebClient() {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  transfers_.reset(curl_multi_init(), curl_multi_cleanup);
  if (started != CURLE_OK || !transfers_) {
    throw std::runtime_error("libcurl could not start");
  }
}

WebResponse WebClient::send(const WebRequest& request, const std::function<void(std::string_view)>& sink,
                            const std::function<void()>& heartbeat) {
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(curl_slist_append(nullptr, "Expect:"),
                                                                      curl_slist_free_all);
  for (const std::string& header : request.headers) {
    curl_slist_append(headers.get(), header.c_str());
  }
  Receiver receiver{sink, nullptr};
  std::array<char, CURL_ERROR_SIZE> problem{};
  CURLM* const transfers = transfers_.get();
  const std::shared_ptr<CURL> easy(curl_easy_init(), [transfers](CURL* handle) {
    curl_multi_remove_handle(transfers, handle);
    curl_easy_cleanup(handle);
  });
  describe_request(easy.get(), request);
  curl_easy_setopt(easy.get(), CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(easy.get(), CURLOPT_ERRORBUFFER, problem.data());
  curl_easy_setopt(easy.get(), CURLOPT_WRITEFUNCTION, receive_piece);
  curl_easy_setopt(easy.get(), CURLOPT_WRITEDATA, &receiver);

  curl_multi_add_handle(transfers, easy.get());
  int count = 0;
  while (curl_multi_perform(transfers, &count) == CURLM_OK && count > 0) {
    heartbeat();
    curl_multi_poll(transfers, nullptr, 0, kWebCheckpointMs, nullptr);
  }
  const CURLMsg* done = curl_multi_info_read(transfers, &count);
  const CURLcode result = done != nullptr ? done->data.result : CURLE_FAILED_INIT;
  if (receiver.error) {
    std::rethrow_exception(receiver.error);
  }
  if (result != CURLE_OK) {
    throw std::runtime_error(problem[0] != '\0' ? problem.data() : curl_easy_strerror(result));
  }
  long status = 0;
  curl_easy_getinfo(easy.get(), CURLINFO_RESPONSE_CODE, &status);
  curl_off_t retry_after = 0;
  curl_easy_getinfo(easy.get(), CURLINFO_RETRY_AFTER, &retry_after);
  return {.status = status, .retry_after = std::chrono::seconds(retry_after)};
}

}  // namespace freshet::http

#include "common/http/parser.h"

#include <fmt/core.h>

#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/rfc7230.hpp>
#include <cstring>
#include <optional>
#include <vector>

namespace freshet::http {
namespace {

namespace beast = boost::beast;

constexpr std::size_t kSmallBuffer = 4 << 10;
constexpr std::size_t kLargeBuffer = 64 << 10;

/// `http://host/path?query` becomes `/path?query`.
void strip_origin(std::string& target) {
  for (const beast::string_view scheme : {"http://", "https://"}) {
    if (beast::iequals(std::string_view(target).substr(0, scheme.size()), scheme)) {
      target.erase(0, target.find_first_of("/?", scheme.size()));
      target.insert(0, target.starts_with('/') ? "" : "/");
    }
  }
}

/// Refuses a request whose length a proxy might read otherwise than we do (RFC 9112, 6.1 and 6.3).
void check_framing(const Headers& headers, int version) {
  bool encoded = false;
  std::size_t hosts = 0;
  std::vector<beast::string_view> codings;
  for (const auto& [name, value] : headers) {
    hosts += beast::iequals(name, "Host") ? 1 : 0;
    if (beast::iequals(name, "Transfer-Encoding")) {
      encoded = true;
      const beast::http::token_list listed(value);
      codings.insert(codings.end(), listed.begin(), listed.end());
    }
  }
  if (hosts > 1) {
    throw ParseError(Problem::malformed_request, "the request has more than one Host");
  }
  if (encoded && (version < 11 || codings.empty() || !beast::iequals(codings.back(), "chunked") ||
                  !find_header(headers, "Content-Length").empty())) {
    throw ParseError(Problem::malformed_request,
                     "Transfer-Encoding needs HTTP/1.1, must end with chunked, and cannot go with Content-Length");
  }
  if (codings.size() > 1) {
    throw ParseError(Problem::not_implemented, "chunked is the only Transfer-Encoding that is understood");
  }
}

}  // namespace

/// Beast's parser, writing straight into our message.
template <typename Message>
class Parser<Message>::Events final : public beast::http::basic_parser<std::is_same_v<Message, Request>> {
 public:
  explicit Events(Message& message) : message_(message) {}

  bool expects_continue() const { return expects_continue_; }

 private:
  using Text = beast::string_view;
  using Error = beast::error_code;

  void on_request_impl(beast::http::verb, [[maybe_unused]] Text method, [[maybe_unused]] Text target, int version,
                       Error&) override {
    version_ = version;
    if constexpr (std::is_same_v<Message, Request>) {
      message_.method.assign(method.data(), method.size());
      message_.target.assign(target.data(), target.size());
      if (!message_.target.starts_with('/')) {
        strip_origin(message_.target);
      }
    }
  }
  void on_response_impl([[maybe_unused]] int status, Text, int, Error&) override {
    if constexpr (std::is_same_v<Message, Response>) {
      message_.status = status;
      message_.content_type = {};
    }
  }
  void on_field_impl(beast::http::field, Text name, Text value, Error&) override {
    // Trailers are dropped: whatever checked the header on the way here has not seen them.
    if (!header_done_) {
      message_.headers.emplace_back(name, value);
    }
  }
  std::size_t on_body_impl(Text bytes, Error&) override {
    message_.body.append(bytes.data(), bytes.size());
    return bytes.size();
  }
  std::size_t on_chunk_body_impl(std::uint64_t, Text bytes, Error& error) override {
    return on_body_impl(bytes, error);
  }
  void on_header_impl(Error&) override {
    header_done_ = true;
    if constexpr (std::is_same_v<Message, Request>) {
      check_framing(message_.headers, version_);
      expects_continue_ = version_ >= 11 && beast::iequals(message_.header("Expect"), "100-continue");
    }
  }
  void on_body_init_impl(const boost::optional<std::uint64_t>&, Error&) override {}
  void on_chunk_header_impl(std::uint64_t, Text, Error&) override {}
  void on_finish_impl(Error&) override {}

  Message& message_;
  int version_ = 0;  ///< 11 for HTTP/1.1
  bool header_done_ = false;
  bool expects_continue_ = false;
};

template <typename Message>
struct Parser<Message>::State {
  std::size_t header_limit = 0;
  std::size_t body_limit = 0;
  Message message;
  std::optional<Events> events;
  std::string buffer = std::string(kSmallBuffer, '\0');
  std::size_t begin = 0;  ///< of the bytes that Beast has not taken
  std::size_t end = 0;
};

template <typename Message>
Parser<Message>::Parser(std::size_t header_limit, std::size_t body_limit) : state_(std::make_unique<State>()) {
  state_->header_limit = header_limit;
  state_->body_limit = body_limit;
  next();
}

template <typename Message>
Parser<Message>::~Parser() = default;

template <typename Message>
std::span<char> Parser<Message>::space() {
  State& s = *state_;
  const bool was_filled = s.end == s.buffer.size();
  std::memmove(s.buffer.data(), s.buffer.data() + s.begin, s.end - s.begin);
  s.end -= std::exchange(s.begin, 0);
  if (s.end == s.buffer.size() || (was_filled && s.buffer.size() < kLargeBuffer)) {
    s.buffer.resize(2 * s.buffer.size());
  }
  return std::span(s.buffer).subspan(s.end);
}

template <typename Message>
void Parser<Message>::received(std::size_t count) {
  state_->end += count;
}

template <typename Message>
bool Parser<Message>::parse() {
  using beast::http::error;
  State& s = *state_;
  beast::error_code failure;
  while (!failure && s.begin < s.end && !s.events->is_done()) {
    s.begin += s.events->put(boost::asio::const_buffer(s.buffer.data() + s.begin, s.end - s.begin), failure);
  }
  // Beast sets no limit on the line that heads a chunk.
  if (failure == error::header_limit || (failure == error::need_more && s.end - s.begin > s.header_limit)) {
    throw ParseError(Problem::headers_too_large,
                     fmt::format("the URL and the headers take more than {} bytes", s.header_limit));
  }
  if (failure == error::body_limit) {
    throw ParseError(Problem::body_too_large, fmt::format("the body takes more than {} bytes", s.body_limit));
  }
  if (failure == error::bad_version || failure == error::bad_target) {
    throw ParseError(Problem::malformed_request,
                     "the first line is not HTTP/1.1; a space in a URL must be written as %20");
  }
  if (failure && failure != error::need_more) {
    throw ParseError(Problem::malformed_request, "this is not plain HTTP/1.1: " + failure.message());
  }
  return s.events->is_done();
}

template <typename Message>
Message& Parser<Message>::message() {
  return state_->message;
}

template <typename Message>
void Parser<Message>::next() {
  State& s = *state_;
  s.message.headers.clear();
  s.message.body.clear();
  if (s.message.body.capacity() > kLargeBuffer) {
    s.message.body.shrink_to_fit();
  }
  s.events.emplace(s.message);
  s.events->eager(true);
  s.events->header_limit(s.header_limit);
  s.events->body_limit(s.body_limit);
}

template <typename Message>
bool Parser<Message>::started() const {
  return state_->begin < state_->end || state_->events->got_some();
}

template <typename Message>
bool Parser<Message>::expects_continue() const {
  return state_->events->expects_continue();
}

template <typename Message>
bool Parser<Message>::keep_alive() const {
  return state_->events->keep_alive();
}

template class Parser<Request>;
template class Parser<Response>;

}  // namespace freshet::http

#include "common/http/connection.h"

#include <fmt/core.h>
#include <netinet/tcp.h>
#include <poll.h>

#include <array>
#include <boost/asio/write.hpp>
#include <cstdlib>

#include "common/http/link.h"
#include "common/http/link_callee.h"
#include "common/runtime/log.h"

namespace freshet::http {
namespace {

/// A longer text is sent from where it is.
constexpr std::size_t kCopiedBytes = 64 << 10;
/// Small, so that a slow reader shows in our own backlog instead of holding megabytes in the kernel.
constexpr int kStreamSocketBytes = 64 << 10;
constexpr auto kLinger = std::chrono::seconds(2);
constexpr auto kHangUpCheck = std::chrono::milliseconds(500);
/// The first byte of a TLS handshake, and of no HTTP method.
constexpr char kTlsHandshake = 0x16;

}  // namespace

Connection::Connection(Socket socket, Loop& loop, std::shared_ptr<ServerState> server, std::size_t slot)
    : socket_(std::move(socket)),
      loop_(loop),
      server_(std::move(server)),
      slot_(slot),
      parser_(server_->limits.header_bytes, server_->limits.body_bytes),
      timer_(loop) {
  ++server_->open[slot_];
  ErrorCode failure;
  if (socket_.non_blocking(true, failure) || socket_.set_option(Tcp::no_delay(true), failure)) {
    close();
  }
}

Connection::~Connection() {
  --server_->open[slot_];
}

void Connection::start(const std::shared_ptr<asio::ssl::context>& tls, bool surplus) {
  surplus_ = surplus;
  deadline_ = Clock::now() + (surplus ? Duration(kLinger) : server_->limits.transfer);
  tls ? choose_protocol(tls) : begin();
  watch_deadline();
}

void Connection::choose_protocol(const std::shared_ptr<asio::ssl::context>& tls) {
  char* const first = parser_.space().data();
  socket_.async_receive(asio::buffer(first, 1), Socket::message_peek,
                        [this, self = shared_from_this(), tls, first](ErrorCode failure, std::size_t) {
                          if (failure || *first != kTlsHandshake) {
                            return failure ? close() : begin();
                          }
                          tls_ = std::make_unique<asio::ssl::stream<Socket&>>(socket_, *tls);
                          tls_->async_handshake(asio::ssl::stream_base::server,
                                                [this, self](ErrorCode error) { error ? close() : begin(); });
                        });
}

void Connection::begin() {
  if (surplus_) {
    return refuse(problem(Problem::overloaded,
                          fmt::format("overloaded: {} connections are open", server_->most_connections.load())));
  }
  read();
}

void Connection::refuse(Response response) {
  keep_alive_ = false;
  respond(std::move(response));
}

void Connection::on_hang_up(std::function<void()> callback) {
  on_hang_up_ = std::move(callback);
  watch_deadline();
}

Duration Connection::waited() {
  tcp_info info{};
  socklen_t size = sizeof info;
  getsockopt(socket_.native_handle(), IPPROTO_TCP, TCP_INFO, &info, &size);
  return std::chrono::milliseconds(info.tcpi_last_data_recv);
}

template <typename OnRead>
void Connection::read_some(OnRead on_read) {
  const std::span<char> space = parser_.space();
  const auto buffer = asio::buffer(space.data(), space.size());
  tls_&& phase_ != Phase::closing ? tls_->async_read_some(buffer, std::move(on_read))
                                  : socket_.async_read_some(buffer, std::move(on_read));
}

void Connection::read() {
  if (!mid_request_) {
    mid_request_ = parser_.started();
    deadline_ = Clock::now() + (mid_request_ ? server_->limits.transfer : server_->limits.idle);
  }
  read_some([this, self = shared_from_this()](ErrorCode failure, std::size_t count) {
    if (failure) {
      return close();
    }
    parser_.received(count);
    serve_buffered();
  });
}

void Connection::serve_buffered() {
  try {
    if (parser_.parse()) {
      return dispatch();
    }
  } catch (const ParseError& error) {
    head_only_ = false;
    return refuse(problem(error.problem(), error.what()));
  }
  if (parser_.expects_continue() && !std::exchange(continued_, true)) {
    tail_.append("HTTP/1.1 100 Continue\r\n\r\n");
    flush();
  }
  read();
}

void Connection::dispatch() {
  phase_ = Phase::handling;
  deadline_ = TimePoint::max();
  mid_request_ = continued_ = false;
  keep_alive_ = parser_.keep_alive();
  if (request().target == kLinkPath && request().header("Upgrade") == kLinkProtocol && server_->link_secrets && !tls_) {
    return upgrade_to_link();
  }
  head_only_ = request().method == "HEAD";
  if (head_only_) {
    parser_.message().method = "GET";
  }
  try {
    server_->handler(shared_from_this());
  } catch (const std::exception& error) {
    log::error("a request failed: {}", error.what());
    if (phase_ == Phase::handling) {
      refuse(problem(Problem::internal_error, "the request failed; the server's log says why"));
    }
  }
}

// All of one loop's calls come over one link, so links are spread by their lanes, not by the count of connections.
void Connection::upgrade_to_link() {
  const std::string lane(request().header(kLaneHeader));
  const std::size_t slot = std::strtoul(lane.c_str(), nullptr, 10) % server_->loops.size();
  const std::string agreed =
      fmt::format("HTTP/1.1 101 Switching Protocols\r\nConnection: upgrade\r\nUpgrade: {}\r\n\r\n", kLinkProtocol);
  ErrorCode failure;
  const Tcp protocol = socket_.local_endpoint(failure).protocol();
  if (!failure && socket_.write_some(asio::buffer(agreed), failure) == agreed.size()) {
    serve_link(Socket(server_->loops[slot]->context(), protocol, socket_.release()), server_, slot);
  }
  close();
}

void Connection::append_head(const Response& response) {
  if (const std::time_t second = std::time(nullptr); second != std::exchange(date_second_, second)) {
    std::tm parts{};
    std::array<char, 40> text{};
    date_.assign(text.data(),
                 std::strftime(text.data(), text.size(), "%a, %d %b %Y %T GMT", gmtime_r(&second, &parts)));
  }
  tail_.append("HTTP/1.1 ").append(std::to_string(response.status)).append(" ");
  tail_.append(reason_phrase(response.status)).append("\r\nDate: ").append(date_);
  tail_.append(keep_alive_ ? "\r\nConnection: keep-alive" : "\r\nConnection: close");
  tail_.append("\r\nCache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n");
  if (!response.content_type.empty()) {
    tail_.append("Content-Type: ").append(response.content_type).append("\r\n");
  }
  for (const auto& [name, value] : response.headers) {
    tail_.append(name).append(": ").append(value).append("\r\n");
  }
}

void Connection::respond(Response response) {
  on_hang_up_ = nullptr;
  phase_ = Phase::responding;
  keep_alive_ = keep_alive_ && !server_->draining.load(std::memory_order_relaxed);
  append_head(response);
  if (response.status != 204) {
    tail_.append("Content-Length: ").append(std::to_string(response.body.size())).append("\r\n");
  }
  tail_.append("\r\n");
  if (!head_only_ && response.body.size() <= kCopiedBytes) {
    tail_.append(response.body);
  } else if (!head_only_) {
    const auto kept = std::make_shared<const Response>(std::move(response));
    queue({kept, &kept->body});
  }
  flush();
}

void Connection::begin_stream(const Response& head) {
  on_hang_up_ = nullptr;
  keep_alive_ = false;
  ErrorCode failure;
  if (socket_.set_option(Socket::send_buffer_size(kStreamSocketBytes), failure)) {
    return close();
  }
  phase_ = head_only_ ? Phase::responding : Phase::streaming;
  append_head(head);
  tail_.append("\r\n");
  discard_input();
  flush();
}

void Connection::write(std::shared_ptr<const std::string> bytes) {
  if (phase_ != Phase::streaming) {
    return;
  }
  std::size_t backlog = tail_.size();
  for (const auto& text : queued_) {
    backlog += text->size();
  }
  if (backlog > server_->limits.stream_backlog_bytes) {
    return close();
  }
  queue(std::move(bytes));
  flush();
}

void Connection::end_stream() {
  if (phase_ == Phase::streaming) {
    phase_ = Phase::responding;
    flush();
  }
}

void Connection::queue(std::shared_ptr<const std::string> bytes) {
  if (bytes->size() <= kCopiedBytes) {
    tail_.append(*bytes);
  } else {
    seal_tail();
    queued_.push_back(std::move(bytes));
  }
}

void Connection::seal_tail() {
  if (!tail_.empty()) {
    queued_.push_back(std::make_shared<const std::string>(std::exchange(tail_, {})));
  }
}

void Connection::flush() {
  if (sending_) {
    return;
  }
  // Most answers fit the socket's buffer, and leave without a turn of the loop.
  if (queued_.empty() && !tail_.empty() && !tls_) {
    ErrorCode failure;
    tail_.erase(0, socket_.write_some(asio::buffer(tail_), failure));
    if (failure && failure != asio::error::would_block) {
      return close();
    }
  }
  seal_tail();
  if (queued_.empty()) {
    return on_flushed();
  }
  sending_ = std::move(queued_.front());
  queued_.pop_front();
  deadline_ = Clock::now() + server_->limits.transfer;
  const auto on_written = [this, self = shared_from_this()](ErrorCode failure, std::size_t) {
    sending_.reset();
    failure ? close() : flush();
  };
  const auto buffer = asio::buffer(*sending_);
  tls_ ? asio::async_write(*tls_, buffer, on_written) : asio::async_write(socket_, buffer, on_written);
}

void Connection::on_flushed() {
  if (tail_.capacity() > kCopiedBytes) {
    tail_.shrink_to_fit();
  }
  if (phase_ == Phase::streaming) {
    deadline_ = TimePoint::max();
  } else if (phase_ == Phase::responding && keep_alive_) {
    phase_ = Phase::reading;
    parser_.next();
    if (parser_.started()) {
      loop_.post([self = shared_from_this()] { self->serve_buffered(); });
    } else {
      read();
    }
  } else if (phase_ == Phase::responding) {
    shut_down();
  }
}

// Closing with input unread would reset the connection, and the client might lose the answer.
void Connection::shut_down() {
  phase_ = Phase::closing;
  deadline_ = Clock::now() + kLinger;
  watch_deadline();
  const auto stop_sending = [this, self = shared_from_this()](ErrorCode failure) {
    socket_.shutdown(Socket::shutdown_send, failure) ? close() : discard_input();
  };
  tls_ ? tls_->async_shutdown(stop_sending) : stop_sending({});
}

void Connection::discard_input() {
  if (std::exchange(discarding_, true)) {
    return;
  }
  read_some([this, self = shared_from_this()](ErrorCode failure, std::size_t) {
    discarding_ = false;
    failure ? close() : discard_input();
  });
}

bool Connection::has_hung_up() {
  pollfd watched{.fd = socket_.native_handle(), .events = POLLRDHUP};
  return poll(&watched, 1, 0) > 0;
}

// The timer is not set again for each request: it wakes often enough to meet any deadline set in the meantime.
void Connection::watch_deadline() {
  const TimePoint now = Clock::now();
  if (now >= deadline_) {
    return close();
  }
  const Duration shortest = on_hang_up_ ? kHangUpCheck : std::min(server_->limits.idle, server_->limits.transfer);
  timer_.set(std::min(deadline_, now + shortest), [this] {
    const auto self = shared_from_this();
    on_hang_up_&& has_hung_up() ? close() : watch_deadline();
  });
}

void Connection::close() {
  phase_ = Phase::closing;
  ErrorCode ignored;
  std::ignore = socket_.close(ignored);
  queued_.clear();
  if (on_hang_up_) {
    std::exchange(on_hang_up_, nullptr)();
  }
}

}  // namespace freshet::http

#include "common/http/connection.h"

#include <netinet/tcp.h>

#include <array>
#include <boost/asio/write.hpp>

#include "common/runtime/log.h"

namespace freshet::http {
namespace {

constexpr std::size_t kKeptOutputBytes = 64 << 10;
/// Small, so that a slow reader shows in our own backlog instead of holding megabytes in the kernel.
constexpr int kStreamSocketBytes = 64 << 10;
constexpr auto kLinger = std::chrono::seconds(2);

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

void Connection::start() {
  read();
  watch_deadline();
}

void Connection::refuse(const Response& response) {
  keep_alive_ = false;
  respond(response);
}

Duration Connection::waited() {
  tcp_info info{};
  socklen_t size = sizeof info;
  getsockopt(socket_.native_handle(), IPPROTO_TCP, TCP_INFO, &info, &size);
  return std::chrono::milliseconds(info.tcpi_last_data_recv);
}

void Connection::read() {
  if (!mid_request_) {
    mid_request_ = parser_.started();
    deadline_ = Clock::now() + (mid_request_ ? server_->limits.transfer : server_->limits.idle);
  }
  const std::span<char> space = parser_.space();
  socket_.async_read_some(asio::buffer(space.data(), space.size()),
                          [this, self = shared_from_this()](ErrorCode failure, std::size_t count) {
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
    return refuse(problem(error.status(), error.what()));
  }
  if (parser_.header_done() && !std::exchange(continued_, true) && !request().header("Expect").empty()) {
    queued_ = "HTTP/1.1 100 Continue\r\n\r\n";
    flush();
  }
  read();
}

void Connection::dispatch() {
  phase_ = Phase::handling;
  deadline_ = TimePoint::max();
  mid_request_ = continued_ = false;
  keep_alive_ = parser_.keep_alive();
  head_only_ = request().method == "HEAD";
  if (head_only_) {
    parser_.message().method = "GET";
  }
  try {
    server_->handler(shared_from_this());
  } catch (const std::exception& error) {
    log::error("a request failed: {}", error.what());
    if (phase_ == Phase::handling) {
      refuse(problem(500, "the request failed; the server's log says why"));
    }
  }
}

void Connection::append_head(const Response& response) {
  if (const std::time_t second = std::time(nullptr); second != std::exchange(date_second_, second)) {
    std::tm parts{};
    std::array<char, 40> text{};
    date_.assign(text.data(),
                 std::strftime(text.data(), text.size(), "%a, %d %b %Y %T GMT", gmtime_r(&second, &parts)));
  }
  queued_.append("HTTP/1.1 ").append(std::to_string(response.status)).append(" ");
  queued_.append(reason_phrase(response.status)).append("\r\nDate: ").append(date_);
  queued_.append(keep_alive_ ? "\r\nConnection: keep-alive" : "\r\nConnection: close");
  queued_.append("\r\nCache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n");
  if (!response.content_type.empty()) {
    queued_.append("Content-Type: ").append(response.content_type).append("\r\n");
  }
  for (const auto& [name, value] : response.headers) {
    queued_.append(name).append(": ").append(value).append("\r\n");
  }
}

void Connection::respond(const Response& response) {
  phase_ = Phase::responding;
  keep_alive_ = keep_alive_ && !server_->draining.load(std::memory_order_relaxed);
  append_head(response);
  if (response.status != 204) {
    queued_.append("Content-Length: ").append(std::to_string(response.body.size())).append("\r\n");
  }
  queued_.append("\r\n");
  if (!head_only_) {
    queued_.append(response.body);
  }
  flush();
}

void Connection::begin_stream(const Response& head) {
  keep_alive_ = false;
  ErrorCode failure;
  if (socket_.set_option(Socket::send_buffer_size(kStreamSocketBytes), failure)) {
    return close();
  }
  phase_ = head_only_ ? Phase::responding : Phase::streaming;
  append_head(head);
  queued_.append("\r\n");
  discard_input();
  flush();
}

void Connection::write(std::string_view bytes) {
  if (phase_ != Phase::streaming) {
    return;
  }
  if (queued_.size() > server_->limits.stream_backlog_bytes) {
    return close();
  }
  queued_.append(bytes);
  flush();
}

void Connection::end_stream() {
  if (phase_ == Phase::streaming) {
    phase_ = Phase::responding;
    flush();
  }
}

// Most answers fit the socket's buffer, and leave without a turn of the loop.
void Connection::flush() {
  if (!sending_.empty()) {
    return;
  }
  ErrorCode failure;
  const std::size_t sent = queued_.empty() ? 0 : socket_.write_some(asio::buffer(queued_), failure);
  if (failure && failure != asio::error::would_block) {
    return close();
  }
  queued_.erase(0, sent);
  if (queued_.empty()) {
    return on_flushed();
  }
  sending_.swap(queued_);
  deadline_ = Clock::now() + server_->limits.transfer;
  asio::async_write(socket_, asio::buffer(sending_), [this, self = shared_from_this()](ErrorCode error, std::size_t) {
    if (error) {
      return close();
    }
    std::string().swap(sending_);
    flush();
  });
}

void Connection::on_flushed() {
  if (queued_.capacity() > kKeptOutputBytes) {
    queued_.shrink_to_fit();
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
    // Closing with input unread would reset the connection, and the client might lose the answer.
    phase_ = Phase::closing;
    ErrorCode failure;
    if (socket_.shutdown(Socket::shutdown_send, failure)) {
      return close();
    }
    deadline_ = Clock::now() + kLinger;
    watch_deadline();
    discard_input();
  }
}

void Connection::discard_input() {
  if (std::exchange(discarding_, true)) {
    return;
  }
  const std::span<char> space = parser_.space();
  socket_.async_read_some(asio::buffer(space.data(), space.size()),
                          [this, self = shared_from_this()](ErrorCode failure, std::size_t) {
                            discarding_ = false;
                            failure ? close() : discard_input();
                          });
}

// The timer is not set again for each request: it wakes often enough to meet any deadline set in the meantime.
void Connection::watch_deadline() {
  const TimePoint now = Clock::now();
  if (now >= deadline_) {
    return close();
  }
  const Duration shortest = std::min(server_->limits.idle, server_->limits.transfer);
  timer_.set(std::min(deadline_, now + shortest), [this] { watch_deadline(); });
}

void Connection::close() {
  phase_ = Phase::closing;
  ErrorCode ignored;
  std::ignore = socket_.close(ignored);
}

}  // namespace freshet::http

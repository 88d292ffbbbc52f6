#include "bench/load/http_socket.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <system_error>

#include "common/runtime/endpoint.h"

namespace freshet::bench {

HttpSocket::~HttpSocket() {
  if (socket_ >= 0) close(socket_);
}

std::string HttpSocket::post(std::string_view target, std::string_view body, std::string_view key) const {
  const std::string authorization = key.empty() ? "" : fmt::format("Authorization: Bearer {}\r\n", key);
  return fmt::format("POST {} HTTP/1.1\r\nHost: {}\r\n{}Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{}",
                     target, address_, authorization, body.size(), body);
}

void HttpSocket::send_request(std::string_view request) {
  if (socket_ < 0) open();
  if (send(socket_, request.data(), request.size(), MSG_NOSIGNAL) != std::ssize(request)) {
    throw std::system_error(errno, std::generic_category(), "sending to " + address_);
  }
  response_.clear();
}

int HttpSocket::open_stream(std::string_view request) {
  send_request(request);
  while (take_events().empty()) {
    if (!response_.starts_with("HTTP/1.1 200")) throw std::runtime_error(address_ + " answered " + response_);
  }
  return socket_;
}

std::string HttpSocket::take_events() {
  read_more();
  const std::size_t last = response_.rfind("\n\n");
  std::string events = response_.substr(0, last == std::string::npos ? 0 : last + 2);
  response_.erase(0, events.size());
  return events;
}

std::string_view HttpSocket::exchange(std::string_view request) {
  send_request(request);
  std::size_t head = 0;
  while ((head = response_.find("\r\n\r\n")) == std::string::npos) read_more();
  const char* length = strcasestr(response_.c_str(), "content-length:");
  if (length == nullptr) throw std::runtime_error("an answer without a length: " + response_);
  const std::size_t size = head + 4 + std::strtoull(std::strchr(length, ':') + 1, nullptr, 10);
  while (response_.size() < size) read_more();
  if (!response_.starts_with("HTTP/1.1 200")) throw std::runtime_error(address_ + " answered " + response_);
  return std::string_view(response_).substr(head + 4);
}

void HttpSocket::open() {
  const Endpoint endpoint = Endpoint::parse(address_);
  const sockaddr_in peer{AF_INET, htons(endpoint.port), {inet_addr(endpoint.address.c_str())}};
  const int on = 1;
  socket_ = socket(AF_INET, SOCK_STREAM, 0);
  if (setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0 ||
      ::connect(socket_, reinterpret_cast<const sockaddr*>(&peer), sizeof peer) != 0) {
    throw std::system_error(errno, std::generic_category(), "connecting to " + address_);
  }
}

void HttpSocket::read_more() {
  char buffer[1 << 16];
  const ssize_t size = recv(socket_, buffer, sizeof buffer, 0);
  if (size <= 0) throw std::runtime_error(address_ + " closed the connection");
  response_.append(buffer, size);
}

}  // namespace freshet::bench

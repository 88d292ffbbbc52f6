#pragma once

#include <string>
#include <string_view>

namespace freshet::bench {

/// The least of HTTP that will do: one write and, mostly, one read. The load generator shares its cores with the server
/// under test, so what a full client spends would be counted against that server. It connects when first used.
class HttpSocket {
 public:
  explicit HttpSocket(std::string address) : address_(std::move(address)) {}
  ~HttpSocket();
  HttpSocket(const HttpSocket&) = delete;
  HttpSocket& operator=(const HttpSocket&) = delete;

  /// The bytes of a request with a JSON body, and with a bearer token if `key` is not empty.
  std::string post(std::string_view target, std::string_view body, std::string_view key = {}) const;
  /// Gives the body, valid until the next call. Throws unless the status is 200.
  std::string_view exchange(std::string_view request);

  /// Sends a request for server-sent events, waits for the first, and gives the descriptor to poll.
  int open_stream(std::string_view request);
  /// Reads once, and gives the events that are now whole.
  std::string take_events();

 private:
  void send_request(std::string_view request);
  void open();
  void read_more();

  std::string address_;
  int socket_ = -1;
  std::string response_;
};

}  // namespace freshet::bench

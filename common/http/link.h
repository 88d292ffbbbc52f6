#pragma once

// For this folder's .cpp files alone: Asio is slow to compile.
#include <utility>

#include <boost/asio/ssl/stream.hpp>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "common/http/frames.h"
#include "common/http/loop.h"
#include "common/http/socket.h"

namespace freshet::http {

inline constexpr std::string_view kLinkPath = "/internal/link";
inline constexpr std::string_view kLinkProtocol = "freshet-link/1";
/// Says which of a server's loops should take the link, modulo their number.
inline constexpr std::string_view kLaneHeader = "Freshet-Lane";

/// One end of a connection to a node that carries any number of calls at once. It is TLS 1.3 with a pre-shared key, so
/// both ends prove that they know the cluster's secret. It belongs to a loop, and its pending operations keep it alive.
class Link : public std::enable_shared_from_this<Link> {
 public:
  virtual ~Link() = default;

  Loop& loop() const { return loop_; }
  bool is_closed() const { return closed_; }
  /// The one that both ends know. A callee learns it in the handshake.
  const std::string& secret() const { return secret_; }

 protected:
  Link(Socket socket, Loop& loop, std::size_t message_limit);

  void handshake_as_caller(std::string secret);
  void handshake_as_callee(std::vector<std::string> accepted_secrets);

  /// It leaves with the next flush.
  void send(std::uint32_t id, FrameKind kind, std::string_view head, std::shared_ptr<const std::string> body = {}) {
    writer_.add(id, kind, head, std::move(body));
  }
  /// Now, unless messages are being read: then after those.
  void flush();
  /// After the work that the loop has at hand, which may well have more to send.
  void flush_soon();
  void close(ErrorCode why = {});

  Socket& socket() { return socket_; }
  bool was_opened() const { return opened_; }
  TimePoint heard_at() const { return heard_at_; }
  /// `TimePoint::max()` unless it is writing.
  TimePoint writing_since() const { return writing_since_; }
  std::uint64_t traffic_bytes() const { return traffic_bytes_; }

  virtual void on_message(FrameReader::Message message) = 0;
  /// Called once, perhaps from within `close`.
  virtual void on_close(ErrorCode why) = 0;

 private:
  struct KeyCallbacks;

  void handshake(asio::ssl::stream_base::handshake_type role);
  void read();
  void dispatch();

  Loop& loop_;
  Socket socket_;
  std::unique_ptr<asio::ssl::stream<Socket&>> tls_;
  std::string secret_;
  std::vector<std::string> accepted_secrets_;
  FrameReader reader_;
  FrameWriter writer_;
  std::string sending_;
  TimePoint heard_at_ = Clock::now();
  TimePoint writing_since_ = TimePoint::max();
  std::uint64_t traffic_bytes_ = 0;
  bool opened_ = false;
  bool closed_ = false;
  bool dispatching_ = false;
  bool flush_is_posted_ = false;
};

}  // namespace freshet::http

#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "common/http/loop.h"
#include "common/http/message.h"
#include "common/http/tls.h"
#include "common/runtime/endpoint.h"

namespace freshet::http {

struct ServerLimits {
  std::size_t header_bytes = 64 << 10;  ///< the request line included
  std::size_t body_bytes = 1 << 20;
  std::size_t connections = 10'000;
  /// A stream's reader is dropped when this much is still unsent and more is to be sent.
  std::size_t stream_backlog_bytes = 256 << 10;
  Duration idle = std::chrono::seconds(120);     ///< between requests
  Duration transfer = std::chrono::seconds(30);  ///< to receive one request, or to send one response
};

/// A request that awaits its answer, now or later. Use it on its loop only.
class Exchange {
 public:
  virtual ~Exchange() = default;

  /// Valid until `respond`.
  virtual const Request& request() const = 0;
  virtual Loop& loop() = 0;
  /// False once the connection is known to be gone. Answering then does nothing.
  virtual bool is_open() const = 0;
  /// The time since the request's last byte reached this host, to a few milliseconds. It takes a system call.
  virtual Duration waited() = 0;
  virtual bool is_encrypted() const = 0;
  /// For a call that came over a link: the secret that its caller has shown to know.
  virtual std::string_view proven_secret() const { return {}; }
  /// Calls `callback` if the client closes its side while the answer is long in coming.
  virtual void on_hang_up(std::function<void()> callback) = 0;

  /// Ends the exchange: the object must not be used again.
  virtual void respond(Response response) = 0;

  /// Instead of `respond`: sends the head of a response whose body lasts as long as the connection.
  virtual void begin_stream(const Response& head) = 0;
  /// Long texts are not copied, so that many streams can share one.
  virtual void write(std::shared_ptr<const std::string> bytes) = 0;
  /// Closes the connection once all is sent.
  virtual void end_stream() = 0;
};

/// An HTTP/1.1 server with keep-alive. It answers malformed and oversized requests itself, with problem documents.
class Server {
 public:
  /// Called on the connection's loop, and must not block. If it throws, the answer is a 500.
  using Handler = std::function<void(const std::shared_ptr<Exchange>&)>;

  /// Listens at once, but accepts only after `start`. Gives each new connection to the loop that has fewest. Throws
  /// `UsageError` if it cannot listen. Stop the loops before destroying the server, and discard their tasks before
  /// destroying any of them. With a certificate it speaks TLS to the clients that begin so, and the handler decides
  /// what the others may have.
  Server(const Endpoint& listen, std::span<Loop* const> loops, const ServerLimits& limits, Handler handler,
         std::optional<Certificate> certificate = {});
  ~Server();

  /// Before `start`: lets a `PeerClient` upgrade its connection to a link, if it knows one of the secrets. The function
  /// is called on any loop.
  void accept_links(std::function<std::vector<std::string>()> secrets);
  void start();
  /// With the port that the system chose, where it was 0.
  const Endpoint& endpoint() const;
  std::size_t connections() const;
  /// For the connections that come from now on. Thread-safe.
  void reconfigure(std::size_t most_connections, std::optional<Certificate> certificate);
  /// Refuses new connections, and closes each open one after its next answer. Thread-safe.
  void drain();

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace freshet::http

#pragma once

#include <atomic>
#include <boost/asio/ssl/stream.hpp>
#include <ctime>
#include <list>
#include <memory>
#include <string>
#include <vector>

#include "common/http/parser.h"
#include "common/http/server.h"
#include "common/http/socket.h"

namespace freshet::http {

/// What a server shares with its connections, which may outlive it.
struct ServerState {
  ServerLimits limits;
  std::atomic<std::size_t> most_connections = 0;  ///< in place of that of `limits`, which cannot change
  Server::Handler handler;
  std::function<std::vector<std::string>()> link_secrets;  ///< empty if it takes no links
  std::vector<Loop*> loops;
  std::vector<std::atomic<std::size_t>> open;  ///< connections, for each of the server's loops
  std::atomic<bool> draining = false;
};

/// The server's side of a connection: one exchange after another. Its pending operations and the holder of its exchange
/// keep it alive.
class Connection final : public Exchange, public std::enable_shared_from_this<Connection> {
 public:
  Connection(Socket socket, Loop& loop, std::shared_ptr<ServerState> server, std::size_t slot);
  ~Connection() override;

  /// `tls` may be null. A `surplus` connection is told that there are too many.
  void start(const std::shared_ptr<asio::ssl::context>& tls, bool surplus);

  const Request& request() const override { return parser_.message(); }
  Loop& loop() override { return loop_; }
  bool is_open() const override { return socket_.is_open(); }
  Duration waited() override;
  bool is_encrypted() const override { return tls_ != nullptr; }
  void on_hang_up(std::function<void()> callback) override;
  void respond(Response response) override;
  void begin_stream(const Response& head) override;
  void write(std::shared_ptr<const std::string> bytes) override;
  void end_stream() override;

 private:
  enum class Phase { reading, handling, responding, streaming, closing };

  void choose_protocol(const std::shared_ptr<asio::ssl::context>& tls);
  void begin();
  void refuse(Response response);
  template <typename OnRead>
  void read_some(OnRead on_read);
  void read();
  void serve_buffered();
  void dispatch();
  void upgrade_to_link();
  void append_head(const Response& response);
  void queue(std::shared_ptr<const std::string> bytes);
  void seal_tail();
  void flush();
  void on_flushed();
  void shut_down();
  void discard_input();
  bool has_hung_up();
  void watch_deadline();
  void close();

  Socket socket_;
  std::unique_ptr<asio::ssl::stream<Socket&>> tls_;
  Loop& loop_;
  std::shared_ptr<ServerState> server_;
  std::size_t slot_;
  mutable Parser<Request> parser_;
  Timer timer_;
  TimePoint deadline_ = TimePoint::max();
  std::function<void()> on_hang_up_;
  // What is to be sent, in this order.
  std::shared_ptr<const std::string> sending_;  ///< an asynchronous write is busy with it
  std::list<std::shared_ptr<const std::string>> queued_;
  std::string tail_;
  std::time_t date_second_ = 0;
  std::string date_;
  Phase phase_ = Phase::reading;
  bool surplus_ = false;
  bool mid_request_ = false;
  bool continued_ = false;  ///< "100 Continue" was sent
  bool head_only_ = false;
  bool keep_alive_ = false;
  bool discarding_ = false;
};

}  // namespace freshet::http

#pragma once

#include <atomic>
#include <ctime>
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
  Server::Handler handler;
  std::vector<std::atomic<std::size_t>> open;  ///< connections, for each of the server's loops
  std::atomic<bool> draining = false;
};

/// The server's side of a connection: one exchange after another. Its pending operations and the holder of its exchange
/// keep it alive.
class Connection final : public Exchange, public std::enable_shared_from_this<Connection> {
 public:
  Connection(Socket socket, Loop& loop, std::shared_ptr<ServerState> server, std::size_t slot);
  ~Connection() override;

  void start();
  /// Instead of `start`: answers without reading a request.
  void refuse(const Response& response);

  const Request& request() const override { return parser_.message(); }
  Loop& loop() override { return loop_; }
  bool is_open() const override { return socket_.is_open(); }
  Duration waited() override;
  void respond(const Response& response) override;
  void begin_stream(const Response& head) override;
  void write(std::string_view bytes) override;
  void end_stream() override;

 private:
  enum class Phase { reading, handling, responding, streaming, closing };

  void read();
  void serve_buffered();
  void dispatch();
  void append_head(const Response& response);
  void flush();
  void on_flushed();
  void discard_input();
  void watch_deadline();
  void close();

  Socket socket_;
  Loop& loop_;
  std::shared_ptr<ServerState> server_;
  std::size_t slot_;
  mutable Parser<Request> parser_;
  Timer timer_;
  TimePoint deadline_ = TimePoint::max();
  std::string queued_;   ///< not yet offered to the socket
  std::string sending_;  ///< what an asynchronous write is busy with
  std::time_t date_second_ = 0;
  std::string date_;
  Phase phase_ = Phase::reading;
  bool mid_request_ = false;
  bool continued_ = false;  ///< "100 Continue" was sent
  bool head_only_ = false;
  bool keep_alive_ = false;
  bool discarding_ = false;
};

}  // namespace freshet::http

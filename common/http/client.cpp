#include "common/http/client.h"

#include <fmt/core.h>

#include <boost/asio/write.hpp>
#include <map>

#include "common/http/parser.h"
#include "common/http/socket.h"

namespace freshet::http {
namespace {

constexpr std::size_t kReplyHeaderBytes = 64 << 10;
constexpr std::size_t kReplyBodyBytes = 1 << 30;
constexpr std::size_t kIdleLinksPerServer = 64;

std::string serialize(const Endpoint& server, const Request& request) {
  std::string bytes = fmt::format("{} {} HTTP/1.1\r\nHost: {}\r\nContent-Length: {}\r\n", request.method,
                                  request.target, server.to_string(), request.body.size());
  for (const auto& [name, value] : request.headers) {
    bytes.append(name).append(": ").append(value).append("\r\n");
  }
  bytes.append("\r\n").append(request.body);
  return bytes;
}

}  // namespace

struct KeptConnection {
  explicit KeptConnection(Loop& loop) : socket(loop.context()) {}

  Socket socket;
  Parser<Response> parser{kReplyHeaderBytes, kReplyBodyBytes};
};

struct Client::Pool {
  Loop& loop;
  std::map<Endpoint, std::vector<std::unique_ptr<KeptConnection>>> idle;
};

/// One request and its response. Exactly one socket operation is pending until it ends, and keeps it alive.
class Client::Call : public std::enable_shared_from_this<Call> {
 public:
  Call(std::shared_ptr<Pool> pool, Endpoint server, const Request& request, std::function<void(Reply)> done)
      : pool_(std::move(pool)),
        server_(std::move(server)),
        bytes_(serialize(server_, request)),
        done_(std::move(done)),
        timer_(pool_->loop) {}

  void give_up() {
    timed_out_ = true;
    if (link_) {
      ErrorCode ignored;
      std::ignore = link_->socket.close(ignored);
    }
  }

  void start(TimePoint deadline) {
    timer_.set(deadline, [this] { give_up(); });
    if (!pool_->idle.contains(server_)) {
      // It may be an old server at a new address, whose links would else stay open for ever.
      for (auto& [server, links] : pool_->idle) links.clear();
    }
    auto& idle = pool_->idle[server_];
    reused_ = !idle.empty();
    if (!reused_) {
      return connect();
    }
    link_ = std::move(idle.back());
    idle.pop_back();
    write();
  }

 private:
  void connect() {
    link_ = std::make_unique<KeptConnection>(pool_->loop);
    ErrorCode failure;
    const auto address = asio::ip::make_address(server_.address, failure);
    if (failure) {
      return pool_->loop.post([self = shared_from_this()] { self->fail("not an IP address"); });
    }
    link_->socket.async_connect({address, server_.port}, [this, self = shared_from_this()](ErrorCode error) {
      if (error || link_->socket.set_option(Tcp::no_delay(true), error)) {
        return fail(error.message());
      }
      write();
    });
  }

  void write() {
    asio::async_write(link_->socket, asio::buffer(bytes_), [self = shared_from_this()](ErrorCode failure, std::size_t) {
      failure ? self->fail(failure.message()) : self->read();
    });
  }

  void read() {
    const std::span<char> space = link_->parser.space();
    link_->socket.async_read_some(asio::buffer(space.data(), space.size()),
                                  [self = shared_from_this()](ErrorCode failure, std::size_t count) {
                                    failure ? self->fail(failure.message()) : self->on_read(count);
                                  });
  }

  void on_read(std::size_t count) {
    Parser<Response>& parser = link_->parser;
    parser.received(count);
    try {
      if (!parser.parse()) {
        return read();
      }
    } catch (const ParseError& error) {
      return fail(error.what());
    }
    timer_.cancel();
    Reply reply{.response = std::move(parser.message())};
    auto& idle = pool_->idle[server_];
    if (parser.keep_alive() && !timed_out_ && idle.size() < kIdleLinksPerServer) {
      parser.next();
      idle.push_back(std::move(link_));
    }
    done_(std::move(reply));
  }

  void fail(const std::string& why) {
    if (std::exchange(reused_, false) && !timed_out_) {
      pool_->idle[server_].clear();  // They are older still.
      return connect();
    }
    timer_.cancel();
    done_({.error = timed_out_ ? "no answer in time" : why, .timed_out = timed_out_});
  }

  std::shared_ptr<Pool> pool_;
  Endpoint server_;
  std::string bytes_;
  std::function<void(Reply)> done_;
  Timer timer_;
  std::unique_ptr<KeptConnection> link_;
  bool reused_ = false;
  bool timed_out_ = false;
};

Client::Client(Loop& loop) : pool_(std::make_shared<Pool>(Pool{loop, {}})) {}

Client::~Client() = default;

std::function<void()> Client::send(const Endpoint& server, const Request& request, TimePoint deadline,
                                   std::function<void(Reply)> done) {
  const auto call = std::make_shared<Call>(pool_, server, request, std::move(done));
  call->start(deadline);
  return [weak = std::weak_ptr(call)] {
    if (const std::shared_ptr<Call> pending = weak.lock()) {
      pending->give_up();
    }
  };
}

}  // namespace freshet::http

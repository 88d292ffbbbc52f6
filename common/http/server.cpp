#include "common/http/server.h"

#include <algorithm>
#include <boost/asio/ip/v6_only.hpp>
#include <numeric>

#include "common/http/connection.h"
#include "common/runtime/error.h"
#include "common/runtime/log.h"

namespace freshet::http {
namespace {

constexpr auto kAcceptPause = std::chrono::milliseconds(200);

}  // namespace

/// Accepts on the first loop.
class Server::Listener {
 public:
  Listener(const Endpoint& listen, std::span<Loop* const> loops, const ServerLimits& limits, Handler handler,
           std::optional<Certificate> certificate)
      : loops_(loops.begin(), loops.end()),
        state_(std::make_shared<ServerState>()),
        acceptor_(loops_.front()->context()),
        pause_(*loops_.front()),
        endpoint_(listen),
        certificate_(std::move(certificate)) {
    state_->limits = limits;
    state_->most_connections = limits.connections;
    state_->loops = loops_;
    state_->handler = std::move(handler);
    state_->open = std::vector<std::atomic<std::size_t>>(loops_.size());
    try {
      const Tcp::endpoint address(asio::ip::make_address(listen.address), listen.port);
      acceptor_.open(address.protocol());
      acceptor_.set_option(Tcp::acceptor::reuse_address(true));
      if (listen.address == "::") acceptor_.set_option(asio::ip::v6_only(false));
      acceptor_.bind(address);
      acceptor_.listen();
      endpoint_.port = acceptor_.local_endpoint().port();
    } catch (const boost::system::system_error& error) {
      throw UsageError(fmt::format("cannot listen on {}: {}", listen.to_string(), error.code().message()));
    }
  }

  void start() {
    loops_.front()->post([this] { accept(); });
  }

  ServerState& state() { return *state_; }
  const Endpoint& endpoint() const { return endpoint_; }
  std::size_t connections() const { return std::accumulate(state_->open.begin(), state_->open.end(), std::size_t{0}); }

  void reconfigure(std::size_t most_connections, std::optional<Certificate> certificate) {
    state_->most_connections = most_connections;
    loops_.front()->post([this, certificate = std::move(certificate)] { certificate_ = certificate; });
  }

  void drain() {
    state_->draining = true;
    loops_.front()->post([this] { acceptor_.close(); });
  }

 private:
  void accept() {
    const std::size_t slot = std::min_element(state_->open.begin(), state_->open.end()) - state_->open.begin();
    acceptor_.async_accept(loops_[slot]->context(), [this, slot](ErrorCode failure, Socket socket) {
      if (!acceptor_.is_open()) {
        return;
      }
      if (failure) {
        log::warn("cannot accept a connection: {}", failure.message());
        return pause_.set(Clock::now() + kAcceptPause, [this] { accept(); });
      }
      admit(std::move(socket), slot);
      accept();
    });
  }

  void admit(Socket socket, std::size_t slot) {
    const bool full = connections() >= state_->most_connections;
    Loop& loop = *loops_[slot];
    loop.post([full, tls = certificate_ ? certificate_->context() : nullptr,
               connection = std::make_shared<Connection>(std::move(socket), loop, state_, slot)] {
      connection->start(tls, full);
    });
  }

  std::vector<Loop*> loops_;
  std::shared_ptr<ServerState> state_;
  Tcp::acceptor acceptor_;
  Timer pause_;
  Endpoint endpoint_;
  std::optional<Certificate> certificate_;
};

Server::Server(const Endpoint& listen, std::span<Loop* const> loops, const ServerLimits& limits, Handler handler,
               std::optional<Certificate> certificate)
    : listener_(std::make_unique<Listener>(listen, loops, limits, std::move(handler), std::move(certificate))) {}

Server::~Server() = default;

void Server::accept_links(std::function<std::vector<std::string>()> secrets) {
  listener_->state().link_secrets = std::move(secrets);
}

void Server::start() {
  listener_->start();
}

const Endpoint& Server::endpoint() const {
  return listener_->endpoint();
}

std::size_t Server::connections() const {
  return listener_->connections();
}

void Server::reconfigure(std::size_t most_connections, std::optional<Certificate> certificate) {
  listener_->reconfigure(most_connections, std::move(certificate));
}

void Server::drain() {
  listener_->drain();
}

}  // namespace freshet::http

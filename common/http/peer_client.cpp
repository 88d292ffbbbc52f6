#include "common/http/peer_client.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/asio/write.hpp>
#include <future>
#include <map>

#include "common/http/link.h"
#include "common/http/parser.h"
#include "common/http/signature.h"
#include "common/runtime/crypto.h"
#include "common/runtime/secrets.h"
#include "common/wire/bytes.h"

namespace freshet::http {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kLinkReplyBytes = 1 << 30;
constexpr std::size_t kUpgradeReplyBytes = 64 << 10;
constexpr Duration kIdleLink = 60s;
/// For so long a node that has no links is not asked for one again.
constexpr Duration kWithoutLink = 2s;
/// Well within what one key of AES-GCM may encrypt.
constexpr std::uint64_t kLinkLifetimeBytes = std::uint64_t{1} << 36;

/// A process's loops take consecutive lanes, and so different loops of a node. Processes begin at different ones.
std::size_t first_lane() {
  static const std::size_t lane = random_u64() % 65'536;
  return lane;
}

}  // namespace

struct PeerClient::Call {
  Endpoint node;
  std::string secret;
  Request request;
  TimePoint deadline{};
  std::function<void(Reply)> done;
  std::function<void()> give_up = {};  ///< on the way that it has taken
  TimePoint sent_at{};
  bool repeated = false;
};

/// Finds each call its way.
class PeerClient::Links : public std::enable_shared_from_this<Links> {
 public:
  Links(Loop& loop, bool encrypt) : loop_(loop), encrypt_(encrypt), plain_(loop) {}

  void route(const std::shared_ptr<Call>& call);
  /// The link gets no more calls.
  void forget(const Endpoint& node, const Caller& link);
  /// Gives false if calls to it must then fail.
  bool note_without_links(const Endpoint& node);

 private:
  struct Node {
    std::vector<std::shared_ptr<Caller>> links;  ///< one for each secret
    TimePoint plain_until{};
  };

  Loop& loop_;
  bool encrypt_;
  Client plain_;
  std::map<Endpoint, Node> nodes_;
};

/// The calling end of a link. It takes calls from the start, and sends them once it is open.
class PeerClient::Caller final : public Link {
 public:
  Caller(Loop& loop, std::weak_ptr<Links> links, Endpoint node, std::string secret)
      : Link(Socket(loop.context()), loop, kLinkReplyBytes),
        links_(std::move(links)),
        node_(std::move(node)),
        offered_(std::move(secret)),
        timer_(loop) {}

  const std::string& offered_secret() const { return offered_; }

  void connect() {
    ErrorCode failure;
    const auto address = asio::ip::make_address(node_.address, failure);
    if (failure) {
      return loop().post([self = shared(), failure] { self->close(failure); });
    }
    socket().async_connect({address, node_.port}, [this, self = shared()](ErrorCode error) {
      error || socket().set_option(Tcp::no_delay(true), error) ? close(error) : ask_for_upgrade();
    });
  }

  void add(const std::shared_ptr<Call>& call) {
    const std::uint32_t id = ++last_id_;
    call->sent_at = Clock::now();
    call->give_up = [weak = std::weak_ptr(shared()), id] {
      if (const std::shared_ptr<Caller> link = weak.lock()) {
        link->loop().post([link, id] { link->abandon(id); });
      }
    };
    const auto sent = std::chrono::duration_cast<std::chrono::microseconds>(call->sent_at.time_since_epoch());
    std::string head;
    wire::append(head, static_cast<std::uint64_t>(sent.count()));
    wire::append(head, static_cast<std::uint32_t>(call->request.target.size()));
    send(id, FrameKind::call, head.append(call->request.target), {call, &call->request.body});
    // Alone, it should be worked on while its caller does its own part. In a crowd, a system call is better shared.
    calls_.empty() ? flush() : flush_soon();
    calls_.emplace(id, call);
    wake_at(call->deadline);
    if (traffic_bytes() > kLinkLifetimeBytes) {
      retire();
    }
  }

 private:
  std::shared_ptr<Caller> shared() { return std::static_pointer_cast<Caller>(shared_from_this()); }

  void ask_for_upgrade() {
    upgrade_ = fmt::format("GET {} HTTP/1.1\r\nHost: {}\r\nConnection: upgrade\r\nUpgrade: {}\r\n{}: {}\r\n\r\n",
                           kLinkPath, node_.to_string(), kLinkProtocol, kLaneHeader, first_lane() + loop().index());
    asio::async_write(socket(), asio::buffer(upgrade_), [self = shared()](ErrorCode failure, std::size_t) {
      failure ? self->close(failure) : self->read_upgrade();
    });
  }

  void read_upgrade() {
    const std::span<char> space = parser_.space();
    socket().async_read_some(asio::buffer(space.data(), space.size()),
                             [self = shared()](ErrorCode failure, std::size_t count) {
                               failure || self->is_closed() ? self->close(failure) : self->take_upgrade(count);
                             });
  }

  void take_upgrade(std::size_t count) {
    parser_.received(count);
    try {
      if (!parser_.parse()) {
        return read_upgrade();
      }
    } catch (const ParseError&) {
      return close(make_error_code(boost::system::errc::protocol_error));
    }
    refusal_ = parser_.message().status;
    if (refusal_ != 101) {
      return close();
    }
    refusal_ = 0;
    handshake_as_caller(offered_);
  }

  void on_message(FrameReader::Message message) override {
    if (message.kind != FrameKind::reply || (!message.too_large && message.bytes.size() < 2)) {
      return close(make_error_code(boost::system::errc::protocol_error));
    }
    if (message.too_large) {
      return finish(message.id, {.error = "the reply is too large"});
    }
    const int status = wire::ByteReader(message.bytes).read<std::uint16_t>();
    message.bytes.erase(0, 2);
    finish(message.id, {.response = {.status = status, .content_type = {}, .body = std::move(message.bytes)}});
  }

  void finish(std::uint32_t id, Reply reply) {
    const auto found = calls_.extract(id);
    if (found.empty()) {
      return;
    }
    if (calls_.empty() && (retired_ || !was_opened())) {
      close();
    }
    std::exchange(found.mapped()->done, nullptr)(std::move(reply));
  }

  void abandon(std::uint32_t id) {
    if (calls_.contains(id)) {
      send(id, FrameKind::cancel, {});
      flush_soon();
      finish(id, {.error = "no answer in time", .timed_out = true});
    }
  }

  // One timer serves all calls, and is not set again when one ends.
  void wake_at(TimePoint when) {
    if (when < wake_at_) {
      timer_.set(wake_at_ = when, [this] { shared()->check_deadlines(); });
    }
  }

  void check_deadlines() {
    const TimePoint now = Clock::now();
    wake_at_ = TimePoint::max();
    if (calls_.empty() && now >= heard_at() + kIdleLink) {
      return close();
    }
    TimePoint next = now + kIdleLink;
    std::vector<std::uint32_t> late;
    for (const auto& [id, call] : calls_) {
      if (call->deadline > now) {
        next = std::min(next, call->deadline);
        continue;
      }
      late.push_back(id);
      // The network may have been cut, and TCP may take long to notice that it is whole again.
      if (heard_at() <= call->sent_at) {
        retire();
      }
    }
    wake_at(next);
    for (const std::uint32_t id : late) {
      abandon(id);
    }
  }

  /// It is closed once its calls have ended.
  void retire() {
    retired_ = true;
    if (const std::shared_ptr<Links> links = links_.lock()) {
      links->forget(node_, *this);
    }
  }

  void on_close(ErrorCode why) override {
    timer_.cancel();
    retire();
    const std::shared_ptr<Links> links = links_.lock();
    const bool go_plain = links && refusal_ == 404 && links->note_without_links(node_);
    for (const auto& [id, call] : std::exchange(calls_, {})) {
      if (go_plain || (links && was_opened() && !std::exchange(call->repeated, true))) {
        links->route(call);
      } else {
        std::exchange(call->done, nullptr)(explain(why));
      }
    }
  }

  Reply explain(ErrorCode why) {
    if (refusal_ == 404) {
      return {.error = "it takes no encrypted calls; upgrade every node before setting cluster.encrypt"};
    }
    if (refusal_ == 503) {
      return {.response = parser_.message()};
    }
    if (refusal_ != 0) {
      return {.error = fmt::format("it refused a link with status {}", refusal_)};
    }
    if (!was_opened() && why.category() == asio::error::get_ssl_category()) {
      return {.response = problem(Problem::unknown_route, "the node holds no generation with this secret")};
    }
    return {.error = why.message()};
  }

  std::weak_ptr<Links> links_;
  Endpoint node_;
  std::string offered_;
  std::string upgrade_;
  Parser<Response> parser_{kUpgradeReplyBytes, kUpgradeReplyBytes};
  int refusal_ = 0;  ///< the status with which the upgrade was refused
  std::map<std::uint32_t, std::shared_ptr<Call>> calls_;
  std::uint32_t last_id_ = 0;
  Timer timer_;
  TimePoint wake_at_ = TimePoint::max();
  bool retired_ = false;
};

void PeerClient::Links::route(const std::shared_ptr<Call>& call) {
  Node& node = nodes_[call->node];
  if (Clock::now() < node.plain_until) {
    sign(call->request, call->secret);
    call->give_up = plain_.send(call->node, call->request, call->deadline,
                                [call](Reply reply) { std::exchange(call->done, nullptr)(std::move(reply)); });
    return;
  }
  const auto found = std::ranges::find(node.links, call->secret, &Caller::offered_secret);
  const bool is_new = found == node.links.end();
  const auto link = is_new ? std::make_shared<Caller>(loop_, weak_from_this(), call->node, call->secret) : *found;
  if (is_new) {
    node.links.push_back(link);
    link->connect();
  }
  link->add(call);
}

void PeerClient::Links::forget(const Endpoint& node, const Caller& link) {
  if (const auto found = nodes_.find(node); found != nodes_.end()) {
    std::erase_if(found->second.links, [&](const auto& kept) { return kept.get() == &link; });
    if (found->second.links.empty() && found->second.plain_until < Clock::now()) {
      nodes_.erase(found);
    }
  }
}

bool PeerClient::Links::note_without_links(const Endpoint& node) {
  if (!encrypt_) {
    nodes_[node].plain_until = Clock::now() + kWithoutLink;
  }
  return !encrypt_;
}

PeerClient::PeerClient(Loop& loop, bool encrypt) : links_(std::make_shared<Links>(loop, encrypt)) {}

PeerClient::~PeerClient() = default;

std::function<void()> PeerClient::send(const Endpoint& node, std::string_view secret, Request request,
                                       TimePoint deadline, std::function<void(Reply)> done) {
  const auto call = std::make_shared<Call>(
      Call{node, std::string(split_secret(secret).front()), std::move(request), deadline, std::move(done)});
  links_->route(call);
  return [weak = std::weak_ptr(call)] {
    if (const std::shared_ptr<Call> pending = weak.lock(); pending && pending->done) {
      pending->give_up();
    }
  };
}

Response call_node(const Endpoint& node, std::string_view secret, bool encrypt, const Request& request,
                   Duration timeout) {
  Loop loop;
  PeerClient client(loop, encrypt);
  std::promise<Reply> promise;
  std::future<Reply> future = promise.get_future();
  loop.post([&] {
    client.send(node, secret, request, Clock::now() + timeout,
                [&](Reply reply) { promise.set_value(std::move(reply)); });
  });
  Reply reply = future.get();
  loop.stop();
  if (!reply.error.empty()) {
    throw std::runtime_error(fmt::format("{}: {}", node.to_string(), reply.error));
  }
  return std::move(reply.response);
}

}  // namespace freshet::http

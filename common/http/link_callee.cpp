#include "common/http/link_callee.h"

#include <algorithm>
#include <unordered_map>

#include "common/http/link.h"
#include "common/runtime/log.h"
#include "common/wire/bytes.h"

namespace freshet::http {
namespace {

using namespace std::chrono_literals;

constexpr Duration kLinkCheck = 5s;
/// Longer than any call may take, and than a caller keeps an idle link.
constexpr Duration kLinkSilence = 150s;
/// Two hosts' clocks are taken to drift apart by less than one part in so many.
constexpr int kClockDrift = 1000;

class LinkExchange;

class LinkCallee final : public Link {
 public:
  LinkCallee(Socket socket, std::shared_ptr<ServerState> server, std::size_t slot)
      : Link(std::move(socket), *server->loops[slot], server->limits.header_bytes + server->limits.body_bytes),
        server_(std::move(server)),
        slot_(slot),
        timer_(loop()) {
    ++server_->open[slot_];
  }
  ~LinkCallee() override { --server_->open[slot_]; }

  void start() {
    handshake_as_callee(server_->link_secrets());
    watch();
  }

  void reply(std::uint32_t id, Response response) {
    exchanges_.erase(id);
    if (is_closed()) {
      return;
    }
    std::string head;
    wire::append(head, static_cast<std::uint16_t>(response.status));
    const auto kept = std::make_shared<const Response>(std::move(response));
    send(id, FrameKind::reply, head, {kept, &kept->body});
    flush();
  }

 private:
  void on_message(FrameReader::Message message) override;
  void on_close(ErrorCode why) override;
  void hang_up(std::uint32_t id);

  /// A call tells when it left, by its caller's clock. The quickest so far shows how the two clocks stand, and any
  /// other has waited in a queue for as long as it took more.
  TimePoint arrival_of(std::chrono::microseconds sent) {
    const TimePoint now = Clock::now();
    const Duration offset = now.time_since_epoch() - sent;
    least_offset_ = least_offset_ ? std::min(offset, *least_offset_ + (now - measured_at_) / kClockDrift) : offset;
    measured_at_ = now;
    return now - (offset - *least_offset_);
  }

  void watch() {
    const TimePoint now = Clock::now();
    const Duration transfer = server_->limits.transfer;
    if (now - heard_at() > (was_opened() ? kLinkSilence : transfer) || writing_since() < now - transfer) {
      return close();
    }
    timer_.set(now + kLinkCheck, [this] { watch(); });
  }

  std::shared_ptr<ServerState> server_;
  std::size_t slot_;
  Timer timer_;
  std::unordered_map<std::uint32_t, std::weak_ptr<LinkExchange>> exchanges_;  ///< those that are not answered
  std::optional<Duration> least_offset_;
  TimePoint measured_at_{};
};

class LinkExchange final : public Exchange {
 public:
  LinkExchange(std::shared_ptr<LinkCallee> link, std::uint32_t id, Request request, TimePoint arrival)
      : link_(std::move(link)), id_(id), request_(std::move(request)), arrival_(arrival) {}

  const Request& request() const override { return request_; }
  Loop& loop() override { return link_->loop(); }
  bool is_open() const override { return open_; }
  Duration waited() override { return Clock::now() - arrival_; }
  bool is_encrypted() const override { return true; }
  std::string_view proven_secret() const override { return link_->secret(); }
  void on_hang_up(std::function<void()> callback) override { on_hang_up_ = std::move(callback); }

  void respond(Response response) override {
    on_hang_up_ = nullptr;
    if (std::exchange(open_, false)) {
      link_->reply(id_, std::move(response));
    }
  }

  void begin_stream(const Response& /*head*/) override {
    respond(problem(Problem::not_implemented, "a link carries no streams"));
  }
  void write(std::shared_ptr<const std::string> /*bytes*/) override {}
  void end_stream() override {}

  void hang_up() {
    open_ = false;
    if (on_hang_up_) {
      std::exchange(on_hang_up_, nullptr)();
    }
  }

 private:
  std::shared_ptr<LinkCallee> link_;
  std::uint32_t id_;
  Request request_;
  TimePoint arrival_;
  std::function<void()> on_hang_up_;
  bool open_ = true;
};

void LinkCallee::on_message(FrameReader::Message message) {
  if (message.kind == FrameKind::cancel) {
    return hang_up(message.id);
  }
  if (message.too_large) {
    return reply(message.id, problem(Problem::body_too_large, "the call is too large"));
  }
  wire::ByteReader in(message.bytes);
  const std::chrono::microseconds sent(in.read<std::uint64_t>());
  Request request{"POST", std::string(in.bytes(in.read<std::uint32_t>()))};
  if (in.failed() || message.kind != FrameKind::call) {
    return close();
  }
  message.bytes.erase(0, message.bytes.size() - in.rest().size());
  request.body = std::move(message.bytes);
  const auto exchange = std::make_shared<LinkExchange>(std::static_pointer_cast<LinkCallee>(shared_from_this()),
                                                       message.id, std::move(request), arrival_of(sent));
  exchanges_[message.id] = exchange;
  try {
    server_->handler(exchange);
  } catch (const std::exception& error) {
    log::error("a call failed: {}", error.what());
    exchange->respond(problem(Problem::internal_error, "the call failed; the node's log says why"));
  }
}

void LinkCallee::hang_up(std::uint32_t id) {
  const auto found = exchanges_.extract(id);
  if (const auto exchange = found.empty() ? nullptr : found.mapped().lock()) {
    exchange->hang_up();
  }
}

void LinkCallee::on_close(ErrorCode /*why*/) {
  timer_.cancel();
  while (!exchanges_.empty()) {
    hang_up(exchanges_.begin()->first);
  }
}

}  // namespace

void serve_link(Socket socket, std::shared_ptr<ServerState> server, std::size_t slot) {
  Loop& loop = *server->loops[slot];
  loop.post([link = std::make_shared<LinkCallee>(std::move(socket), std::move(server), slot)] { link->start(); });
}

}  // namespace freshet::http

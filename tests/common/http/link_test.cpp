#include <atomic>
#include <future>
#include <map>
#include <random>

#include "common/http/frames.h"
#include "common/http/peer_client.h"
#include "common/http/server.h"
#include "common/http/signature.h"
#include "tests/support/catch.h"

namespace freshet::http {
namespace {

using namespace std::chrono_literals;
using namespace std::string_view_literals;

std::shared_ptr<const std::string> shared_text(std::string text) {
  return std::make_shared<const std::string>(std::move(text));
}

/// Hands all that was written to the reader, at most `chunk` bytes at a time.
std::vector<FrameReader::Message> carry(FrameWriter& writer, FrameReader& reader, std::size_t chunk) {
  std::vector<FrameReader::Message> messages;
  for (std::string bytes; !writer.empty();) {
    writer.take(bytes);
    for (std::size_t at = 0; at < bytes.size();) {
      const std::span<char> space = reader.space();
      const std::size_t count = bytes.copy(space.data(), std::min(chunk, space.size()), at);
      reader.received(count);
      at += count;
      while (auto message = reader.next()) messages.push_back(std::move(*message));
    }
  }
  return messages;
}

/// Echoes each call, but holds those to `/hold` until their callers hang up.
class EchoNode {
 public:
  explicit EchoNode(bool takes_links) {
    Loop* const loop = &loop_;
    server_.emplace(Endpoint{"127.0.0.1", 0}, std::span(&loop, 1), ServerLimits{},
                    [this](const std::shared_ptr<Exchange>& exchange) { handle(exchange); });
    if (takes_links) server_->accept_links([] { return std::vector<std::string>{"secret"}; });
    server_->start();
  }
  ~EchoNode() {
    loop_.stop();
    held_.reset();
    server_.reset();
    loop_.discard_tasks();
  }

  const Endpoint& endpoint() const { return server_->endpoint(); }
  std::size_t connections() const { return server_->connections(); }

  std::promise<void> hung_up;
  std::atomic<int> plain_calls = 0;

 private:
  void handle(const std::shared_ptr<Exchange>& exchange) {
    const Request& request = exchange->request();
    if (exchange->proven_secret() != "secret" && !is_signed(request, "secret"))
      return exchange->respond({.status = 404});
    plain_calls += exchange->is_encrypted() ? 0 : 1;
    if (request.target != "/hold") return exchange->respond({.body = request.target + request.body});
    held_ = exchange;
    exchange->on_hang_up([this] { hung_up.set_value(); });
  }

  Loop loop_;
  std::optional<Server> server_;
  std::shared_ptr<Exchange> held_;
};

}  // namespace

TEST_CASE("version 1 of a link's frames never changes") {
  FrameWriter writer;
  writer.add(0x01020304, FrameKind::reply, "a", shared_text("bc"));
  writer.add(5, FrameKind::cancel, "", nullptr);
  std::string bytes;
  writer.take(bytes);
  CHECK(bytes == "\x01\x02\x03\x04\x02\x00\x03\x61\x62\x63\x00\x00\x00\x05\x03\x00\x00"sv);
}

TEST_CASE("messages of any size arrive whole however the stream is cut, and short ones overtake long ones") {
  const std::size_t chunk = GENERATE(13, 1000, 1 << 20);
  std::mt19937 random(chunk);
  FrameWriter writer;
  std::map<std::uint32_t, std::string> sent;
  for (const std::size_t size : {300'000, 16'376, 16'377, 16'378, 32'754, 0, 1}) {
    for (const std::size_t head : {0, 5, 20'000}) {
      std::string& message = sent[sent.size() + 1];
      for (std::size_t i = 0; i < head + size; ++i) message.push_back(static_cast<char>(random()));
      writer.add(sent.rbegin()->first, FrameKind::call, message.substr(0, head), shared_text(message.substr(head)));
    }
  }
  FrameReader reader(310'000);
  const std::vector<FrameReader::Message> messages = carry(writer, reader, chunk);
  REQUIRE(messages.size() == sent.size());
  for (std::size_t i = 0; i < messages.size(); ++i) {
    const std::string& expected = sent.at(messages[i].id);
    CHECK(messages[i].too_large == (expected.size() > 310'000));
    CHECK((messages[i].too_large || messages[i].bytes == expected));
    CHECK((expected.size() >= 300'000) == (i >= messages.size() - 3));
  }
}

TEST_CASE("many calls share one link, pass one that waits, and giving that up reaches the node") {
  EchoNode node(true);
  Loop loop;
  PeerClient client(loop, true);
  constexpr std::size_t kCalls = 200;
  std::map<std::size_t, Reply> replies;
  std::function<void()> give_up;
  std::promise<Reply> held;
  const auto body_of = [](std::size_t call) { return std::string(call % 50 == 0 ? 500'000 : call, 'x'); };
  loop.post([&] {
    const TimePoint deadline = Clock::now() + 60s;
    give_up = client.send(node.endpoint(), "secret", {"POST", "/hold"}, deadline,
                          [&](Reply reply) { held.set_value(std::move(reply)); });
    for (std::size_t call = 0; call < kCalls; ++call) {
      client.send(node.endpoint(), "secret", {"POST", "/" + std::to_string(call), {}, body_of(call)}, deadline,
                  [&, call](Reply reply) {
                    replies[call] = std::move(reply);
                    if (replies.size() == kCalls) give_up();
                  });
    }
  });
  CHECK(held.get_future().get().timed_out);
  CHECK(node.hung_up.get_future().wait_for(60s) == std::future_status::ready);
  CHECK(node.connections() == 1);
  loop.stop();
  REQUIRE(replies.size() == kCalls);
  for (const auto& [call, reply] : replies) CHECK((reply.response.body == "/" + std::to_string(call) + body_of(call)));
}

TEST_CASE("a link needs the secret, and refuses what is too large or too late") {
  EchoNode node(true);
  CHECK(call_node(node.endpoint(), "secret", false, {"POST", "/a", {}, "b"}, 60s).body == "/ab");
  CHECK(call_node(node.endpoint(), "another", false, {"POST", "/a"}, 60s).status == 404);
  CHECK(call_node(node.endpoint(), "secret", true, {"POST", "/a", {}, std::string(2 << 20, 'x')}, 60s).status == 413);
  CHECK_THROWS(call_node(node.endpoint(), "secret", true, {"POST", "/hold"}, 200ms));
  CHECK(node.plain_calls == 0);
}

TEST_CASE("a node without links gets signed calls, but never from a process that encrypts") {
  EchoNode node(false);
  CHECK_THROWS(call_node(node.endpoint(), "secret", true, {"POST", "/a", {}, "b"}, 60s));
  CHECK(node.plain_calls == 0);
  CHECK(call_node(node.endpoint(), "secret", false, {"POST", "/a", {}, "b"}, 60s).body == "/ab");
  CHECK(node.plain_calls == 1);
}

}  // namespace freshet::http

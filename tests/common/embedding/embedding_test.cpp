#include <fmt/format.h>

#include <array>
#include <atomic>
#include <future>

#include "common/embedding/query_embedder.h"
#include "common/http/server.h"
#include "common/json/json_value.h"
#include "tests/support/catch.h"

namespace freshet {
namespace {

/// Gives each text the vector [its length, 1].
class FakeEmbedder {
 public:
  FakeEmbedder() { server_.start(); }
  ~FakeEmbedder() {
    loop_.stop();
    loop_.discard_tasks();
  }

  EmbedderConfig config(std::string_view more) const {
    const std::string text = fmt::format("[embedders.e]\nurl = 'http://{}/'\nmodel = 'm'\napi_key = 'k'\n{}",
                                         server_.endpoint().to_string(), more);
    return read_embedders(Config(ConfigValue::parse(text, "test.toml"))).at(0);
  }

  void hold() {
    loop_.post([this] { holding_ = true; });
  }
  void release() {
    loop_.post([this] {
      holding_ = false;
      for (const auto& exchange : std::exchange(held_, {})) answer(*exchange);
    });
  }

  std::atomic<int> status = 200;
  std::atomic<int> requests = 0;

 private:
  void answer(http::Exchange& exchange) const {
    const JsonValue request = parse_json(exchange.request().body);
    std::vector<std::string> data;
    for (const JsonValue& text : request.find("input")->items) {
      data.push_back(fmt::format(R"({{"embedding": [{}, 1]}})", text.text.size()));
    }
    exchange.respond({.status = exchange.request().header("Authorization") == "Bearer k" ? status.load() : 401,
                      .body = fmt::format(R"({{"data": [{}]}})", fmt::join(data, ",")),
                      .headers = {{"Retry-After", status == 429 ? "600" : "0"}}});
  }

  http::Loop loop_;
  bool holding_ = false;
  http::Server server_{Endpoint::parse("127.0.0.1:0"), std::array{&loop_}, {}, [this](const auto& exchange) {
                         ++requests;
                         holding_ ? held_.push_back(exchange) : answer(*exchange);
                       }};
  std::vector<std::shared_ptr<http::Exchange>> held_;
};

std::future<QueryEmbedder::Result> ask(QueryEmbedder& embedder, std::string text) {
  const auto promise = std::make_shared<std::promise<QueryEmbedder::Result>>();
  embedder.embed(std::move(text), 2,
                 [promise](QueryEmbedder::Result result) { promise->set_value(std::move(result)); });
  return promise->get_future();
}

Embedding await_vector(QueryEmbedder& embedder, const std::string& text) {
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(10))) {
    if (const auto vector = ask(embedder, text).get().vector) return *vector;
  }
}

TEST_CASE("vectors go to their texts by index") {
  const std::vector<Embedding> expected{{1, 0}, {0, -0.5F}};
  CHECK(parse_embeddings(R"({"data":[{"index":1,"embedding":[0,-5e-1]},{"index":0,"embedding":[1,0]}]})", 2, 2) ==
        expected);
  CHECK(parse_embeddings(R"({"data":[{"embedding":[1,0]},{"index":1,"embedding":[0,-0.5]}]})", 2, 2) == expected);
}

TEST_CASE("a wrong answer is refused whole") {
  for (const char* second :
       {R"({"index":0,"embedding":[1,1]})", R"({"index":2,"embedding":[1,1]})", R"({"index":-1,"embedding":[1,1]})",
        R"({"index":"1","embedding":[1,1]})", R"({"embedding":[1]})", R"({"embedding":[1,1,1]})",
        R"({"embedding":[1,NaN]})", R"({"embedding":[1,null]})", R"({"embedding":[1,1e39]})", R"({"embedding":[0,0]})",
        R"({"embedding":"AACAPw=="})", "7", R"({"embedding":[1,1]},{"embedding":[1,1]})"}) {
    CAPTURE(second);
    const std::string body = fmt::format(R"({{"data":[{{"embedding":[1,1]}},{}]}})", second);
    CHECK_THROWS_AS(parse_embeddings(body, 2, 2), EmbeddingError);
  }
  for (const char* body : {"", "<html>", "[[1,1]]", R"({"data":[]})"}) {
    CHECK_THROWS_AS(parse_embeddings(body, 1, 2), EmbeddingError);
  }
}

TEST_CASE("queries share requests, and are remembered") {
  FakeEmbedder server;
  QueryEmbedder embedder(server.config("query_prefix = 'q: '\nquery_timeout = '1m'"));
  server.hold();
  std::vector<std::future<QueryEmbedder::Result>> results;
  results.reserve(100);
  for (int i = 0; i < 100; ++i) results.push_back(ask(embedder, std::string(i % 25, 'x')));
  server.release();
  for (int i = 0; i < 100; ++i) CHECK(*results[i].get().vector == Embedding{static_cast<float>(3 + i % 25), 1});
  CHECK(server.requests <= 5);
  server.status = 500;
  CHECK(*ask(embedder, "x").get().vector == Embedding{4, 1});
}

TEST_CASE("no query waits long for a slow embedder, whose late answer is kept") {
  FakeEmbedder server;
  QueryEmbedder embedder(server.config("query_timeout = '300ms'"));
  server.hold();
  CHECK(ask(embedder, "lamp").get().problem == "the embedder did not answer within 300 ms");
  server.release();
  CHECK(await_vector(embedder, "lamp") == Embedding{4, 1});
  CHECK(server.requests == 1);
}

TEST_CASE("an embedder that keeps failing is left alone, and found again") {
  FakeEmbedder server;
  QueryEmbedder embedder(server.config("query_timeout = '1m'"));
  server.status = 400;
  for (int i = 0; i < 5; ++i) CHECK(ask(embedder, "lamp").get().problem == "the embedder refused the query");
  server.status = 500;
  for (int i = 0; i < 20; ++i) CHECK(ask(embedder, "lamp").get().problem == "the embedder has failed");
  CHECK(server.requests < 15);
  server.status = 200;
  CHECK(await_vector(embedder, "lamp") == Embedding{4, 1});

  server.status = 429;
  const int before = server.requests;
  for (int i = 0; i < 5; ++i) CHECK(ask(embedder, "vase").get().problem == "the embedder is rate-limited");
  CHECK(server.requests == before + 1);
}

TEST_CASE("those that wait are told of a stop") {
  FakeEmbedder server;
  server.hold();
  auto embedder = std::make_unique<QueryEmbedder>(server.config("query_timeout = '1m'"));
  auto result = ask(*embedder, "lamp");
  embedder.reset();
  CHECK(result.get().problem == "this node is stopping");
}

}  // namespace
}  // namespace freshet

// Guessed statistics and bounded facets spare rounds and bytes, and change no answer.

#include <fmt/core.h>

#include <cmath>

#include "tests/searchnode/coordinate/reference.h"
#include "tests/support/catch.h"
#include "tests/support/local_columns.h"

namespace freshet::testing {
namespace {

struct Guessing {
  /// Checks the answer against that of plain rounds, and gives how many rounds it took.
  int search(const std::string& body, bool checks = true) {
    int rounds = 0;
    const auto start = [&] { return api::start_search(columns.context, market_collection().name, {.body = body}); };
    CAPTURE(body);
    REQUIRE(columns.run_speculating(seen, start, rounds, checks) == columns.search_text(body));
    return rounds;
  }
  void list(std::int64_t id, const std::string& title) {
    columns.apply({{.key = integer_key(id), .values = {{0, title}}}});
  }

  LocalColumns columns{market_collection(), 3};
  cluster::SeenStats seen;
};

TEST_CASE("guessed statistics change no answer, under writes, scopes and expiry") {
  const int seed = GENERATE(1, 2);
  Dice dice(seed);
  Rows rows;
  Guessing guessing;
  guessing.columns.apply(churn(rows, dice, 300, 0, 200));
  std::vector<std::string> bodies{R"({"q":"vioiln"})", R"({"q":"oak la","prefix":true})", R"({"q":"lampoak"})"};
  while (bodies.size() < 25) bodies.push_back("{" + random_search(dice).json() + "}");
  for (int round = 0; round < 250; ++round) {
    parse::RequestContext& context = guessing.columns.context;
    if (dice.one_in(6)) guessing.columns.apply(churn(rows, dice, 1, 0, 200));
    if (dice.one_in(20)) context.now += std::chrono::seconds(100);
    context.scope = dice.one_in(4) ? std::make_shared<parse::Scope>(parse::Scope{.filters = {"bids > 1"}}) : nullptr;
    guessing.search(bodies[dice.below(bodies.size())], !dice.one_in(4));
  }
}

TEST_CASE("known words take one round, and a wrong guess costs none") {
  Guessing guessing;
  for (int id = 0; id < 30; ++id) guessing.list(id, id % 2 == 0 ? "brass lamp" : "oak violin");
  CHECK(guessing.search(R"({"q":"brass lamp"})") == 2);
  CHECK(guessing.search(R"({"q":"brass lamp"})") == 1);
  CHECK(guessing.search(R"({"q":"lamp brass","sort":"price"})") == 1);
  guessing.list(30, "lamps");
  CHECK(guessing.search(R"({"q":"lamp"})") == 2);
  CHECK(guessing.search(R"({"q":"lamp"})") == 1);

  CHECK(guessing.search(R"({"q":"vioiln"})") > 2);
  CHECK(guessing.search(R"({"q":"vioiln"})") == 1);
  guessing.list(31, "vioiln");
  CHECK(guessing.search(R"({"q":"vioiln"})") == 2);
}

TEST_CASE("a column does no work that rests on a wrong guess") {
  Guessing guessing;
  for (int id = 0; id < 30; ++id) guessing.list(id, "lamp");
  const auto statistics = std::make_shared<const Task>(Task{.stats_request = TermStatsRequest{.fields = {0}}});
  const ColumnRequest request{.tasks = {statistics, std::make_shared<const Task>()}};
  const index::ReadView view = guessing.columns.view(Column{0});
  const ColumnResponsePtr refuted = cluster::serve_guessed(request, {1, 0}, view);
  REQUIRE(refuted->replies.size() == 1);
  CHECK(cluster::serve_guessed(request, {1, cluster::digest_of(refuted->replies)}, view)->replies.size() == 2);
}

/// Gives the rounds, and the most buckets that a column sent of the first facet.
std::pair<int, std::size_t> count_rounds(const LocalColumns& columns, const std::string& body, std::string& answer) {
  const auto operation = api::start_search(columns.context, market_collection().name, {.body = body});
  std::pair<int, std::size_t> cost;
  for (; const ColumnRequestPtr request = operation->next_request(); ++cost.first) {
    std::vector<ColumnResponsePtr> responses;
    for (std::uint32_t column = 0; column < columns.context.catalog->generation().columns; ++column) {
      responses.push_back(execute::serve(*request, columns.view(Column{column})));
      cost.second = std::max(cost.second, responses.back()->replies.at(0).result.facets.at(0).buckets.size());
    }
    operation->receive(responses, {});
  }
  operation->write(answer, {}, {});
  return cost;
}

TEST_CASE("bounded facets are exact, whether few values lead or all are alike") {
  const auto [skew, values] = GENERATE(table<double, int>({{4, 3000}, {2, 1500}, {1.3, 500}, {1, 150}, {1, 100'000}}));
  Dice dice(values);
  const Collection collection = market_collection();
  const auto draw = [&, skew = skew, values = values] {
    return "v" + std::to_string(static_cast<int>(values * std::pow(dice.below(1'000'000) / 1e6, skew)));
  };
  std::vector<Update> documents;
  for (std::int64_t id = 0; id < 2400; ++id) {
    documents.push_back({.key = integer_key(id),
                         .values = {{*collection.find_field("bids"), id % 6},
                                    {*collection.find_field("seller"), draw()},
                                    {*collection.find_field("specifics"),
                                     fmt::format(R"({{"size": "{}", "colour": "{}"}})", draw(), draw())}}});
    std::ranges::sort(documents.back().values, {}, &FieldValue::field);
  }
  LocalColumns one(collection, 1);
  LocalColumns two(collection, 2);
  LocalColumns three(collection, 3);
  for (LocalColumns* columns : {&one, &two, &three}) columns->load(documents);

  std::string answer;
  const auto [rounds, buckets] = count_rounds(two, R"({"facets":"seller","facet_limit":3})", answer);
  CHECK((skew < 4 || (rounds == 1 && buckets == 112)));
  CHECK((values < 100'000 || rounds == 2));
  for (int round = 0; round < 30; ++round) {
    const std::string ticked = fmt::format("{} = '{}'", dice.one_of({"seller", "specifics.size"}), draw());
    const std::string body = fmt::format(R"({{"facets":"{}","facet_limit":{},"filter":"bids <= {}","refine":[{}]}})",
                                         dice.one_of({"seller", "seller", "specifics.*"}), 1 + dice.below(12),
                                         dice.below(6), dice.one_in(3) ? '"' + ticked + '"' : "");
    CAPTURE(body);
    answer.clear();
    count_rounds(round % 2 == 0 ? two : three, body, answer);
    REQUIRE(answer == one.search_text(body));
  }
}

}  // namespace
}  // namespace freshet::testing

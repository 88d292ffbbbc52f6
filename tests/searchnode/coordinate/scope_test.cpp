// What is kept of a scope between searches, against a collection that holds nothing else and keeps nothing.

#include <fmt/core.h>

#include <algorithm>

#include "tests/searchnode/coordinate/reference.h"
#include "tests/support/catch.h"
#include "tests/support/local_columns.h"

namespace freshet::testing {
namespace {

bool is_above(const Row& row, const std::string& field, double least) {
  return row.at(field) && std::get<double>(row.at(field)->front()) > least;
}

LocalColumns only_rows_that_pass(const Rows& rows, const Condition& scope, WallTime now) {
  std::vector<Update> passing;
  for (const auto& [id, row] : rows) {
    if (scope.holds(row) == true) {
      passing.push_back(put_of(id, row));
    }
  }
  LocalColumns columns(market_collection(), 1, {.background = false, .max_segment_documents = 60});
  columns.load(passing);
  columns.context.now = now;
  return columns;
}

TEST_CASE("under writes, a scope answers as if no other document existed") {
  const std::uint32_t seed = GENERATE(1, 2);
  Dice dice(seed);
  int seconds = kMarketNow;
  const std::vector<Condition> scopes{
      {"price > 3", [](const Row& row) { return is_above(row, "price", 3); }},
      {"ends_at > now() AND bids > 0",
       [&](const Row& row) { return is_above(row, "ends_at", seconds) && is_above(row, "bids", 0); }},
      {"seller = 's3'", [](const Row& row) { return row.at("seller") == Cell({"s3"}); }},
      random_search(dice).filter};
  Rows rows;
  LocalColumns columns(
      market_collection(), seed,
      {.background = false, .max_segment_documents = seed == 1 ? 700U : 5000U, .min_ordered_documents = 16});
  int with_hits = 0;
  for (const int changes : {2500, 1, 20, 0, 200, 5}) {
    columns.apply(churn(rows, dice, changes, 0, 1800));
    if (changes > 1000) {
      columns.settle();
    }
    seconds += dice.below(3);
    columns.context.now = WallTime(std::chrono::seconds(seconds));
    for (const Condition& scope : scopes) {
      columns.context.scope = std::make_shared<const parse::Scope>(parse::Scope{.token_filter = scope.text});
      const LocalColumns plain = only_rows_that_pass(rows, scope, columns.context.now);
      for (int round = 0; round < 10; ++round) {
        PlainSearch search = random_search(dice);
        if (round < 4) {  // a landing page, whose counts are kept from its second time on
          search = {
              .refines = round == 3 ? search.refines : std::vector<PlainRefine>(),
              .boost = round == 0 ? "1 + ln(1 + bids)" : "",
              .facets = {{"seller"}, {"tags"}, {"category"}, {"bids"}, {"specifics.*"}, {"price", {5, 12.25, 40}}},
              .facet_limit = search.facet_limit};
        }
        const std::string body = "{" + search.json() + "}";
        CAPTURE(seed, changes, scope.text, body);
        const JsonValue answer = columns.search(body);
        const JsonValue expected = plain.search(body);
        REQUIRE(outcome_of(answer).text() == outcome_of(expected).text());
        const auto score_of = [](const JsonValue& hit) { return hit.find("score")->text; };
        REQUIRE(std::ranges::equal(answer.find("hits")->items, expected.find("hits")->items, {}, score_of, score_of));
        with_hits += answer.find("hits")->items.empty() ? 0 : 1;
      }
    }
  }
  CHECK(with_hits > 50);
}

}  // namespace
}  // namespace freshet::testing

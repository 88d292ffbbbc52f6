#include <map>
#include <random>

#include "searchnode/analytics/pending_totals.h"
#include "searchnode/analytics/query_text.h"
#include "tests/support/catch.h"

namespace freshet::analytics {
namespace {

using namespace std::chrono_literals;
using Counts = std::map<std::string, int>;

struct Typing {
  Counts counts;
  KeystrokeFilter filter{[this](const CountedSearch& search) { ++counts[std::string(counted_form(search.typed))]; }};
  TimePoint now{};

  Typing& send(std::initializer_list<std::string_view> queries, CountedSearch like = {.as_you_type = true}) {
    for (const std::string_view q : queries) {
      like.typed = typed_form(q);
      like.at = now += 10ms;
      filter.add(like);
    }
    return *this;
  }
  Counts counted() {
    filter.settle(now += KeystrokeFilter::kPause);
    return counts;
  }
};

TEST_CASE("a query is counted in one form, whatever bytes it has") {
  CHECK(typed_form("  Brass \t LAMP\n") == "brass lamp ");
  CHECK(typed_form("ＳＯＮＹ\u3000Straße CAFE\u0301") == "sony straße café");
  CHECK(typed_form(std::string("a\0b\xFF", 4)) == "a b\uFFFD");
  CHECK(typed_form(std::string(199, 'a') + "é") == std::string(199, 'a'));
  CHECK(typed_form(" \t").empty());
}

TEST_CASE("version 1 of a query id stays readable") {
  const QueryId id{std::chrono::sys_days(2026y / 12 / 24), 0xFEDCBA9876543210, 0xABC};
  CHECK(id.to_string() == "1514bfedcba987654321000000000abc");
  CHECK(QueryId::parse(id.to_string()) == id);
  CHECK_FALSE(QueryId::parse("2514bfedcba987654321000000000abc"));
  CHECK_FALSE(QueryId::parse("1514bfedcba987654321000000000ab"));
  CHECK_FALSE(QueryId::parse("1514bfedcba9876543210-0000000abc"));
}

TEST_CASE("the keystrokes of one search count once") {
  CHECK(Typing().send({"l", "la", "lamp", "lamp ", "lamp s", "lamp shade"}).counted() == Counts{{"lamp shade", 1}});
  CHECK(Typing().send({"la", "lan", "la", "lam", "lamp"}).counted() == Counts{{"lamp", 1}});
  CHECK(Typing().send({"ㅇ", "우", "운", "운ㄷ", "운도", "운동"}).counted() == Counts{{"운동", 1}});
  CHECK(Typing().send({"ㄱ", "가", "갑", "가바", "가방"}).counted() == Counts{{"가방", 1}});
  CHECK(Typing().send({"la", "lam", "lamp", "lamp s"}, {}).counted() == Counts{{"lamp s", 1}});
}

TEST_CASE("separate searches each count") {
  CHECK(Typing().send({"lamp", "lamp", "sofa"}).counted() == Counts{{"lamp", 2}, {"sofa", 1}});
  CHECK(Typing().send({"lamp", "lamps", "lamps of brass"}, {}).counted().size() == 3);
  CHECK(Typing().send({"lamp"}).send({"lamps"}, {.collection = "other", .as_you_type = true}).counted().size() == 2);
  Typing slow;
  slow.send({"lamp"}).now += KeystrokeFilter::kPause;
  CHECK(slow.send({"lamps"}).counted().size() == 2);
}

TEST_CASE("a known visitor goes on only from their own search") {
  Typing typing;
  typing.send({"lamp", "lamp"}, {.as_you_type = true, .visitor = 1});
  typing.send({"lamp shade"}, {.as_you_type = true, .visitor = 2});
  CHECK(typing.counted() == Counts{{"lamp", 1}, {"lamp shade", 1}});
}

TEST_CASE("unknown shoppers who type at once count as one search each") {
  std::mt19937 random(1);
  const std::vector<std::string> queries{"lamp", "lamp shade", "lantern", "sofa", "sofa bed"};
  for (int round = 0; round < 200; ++round) {
    Typing typing;
    Counts wanted;
    std::vector<std::pair<std::string_view, std::size_t>> shoppers;
    for (int i = 0; i < 12; ++i)
      ++wanted[std::string(shoppers.emplace_back(queries[random() % queries.size()], 0).first)];
    while (!shoppers.empty()) {
      const auto shopper = shoppers.begin() + random() % shoppers.size();
      typing.send({shopper->first.substr(0, ++shopper->second)});
      if (shopper->second == shopper->first.size()) shoppers.erase(shopper);
    }
    REQUIRE(typing.counted() == wanted);
  }
}

TEST_CASE("past its limits, a node still counts every search for its day") {
  PendingTotals tally;
  KeystrokeFilter filter([&](const CountedSearch& search) { tally.add_search(search); });
  constexpr std::size_t kSearches = KeystrokeFilter::kMaxWaiting + PendingTotals::kMaxRows + 10;
  for (std::size_t i = 0; i < kSearches; ++i) filter.add({.typed = std::to_string(1'000'000 + i)});
  const auto& queries = tally.totals().begin()->second.queries;
  CHECK(queries.size() == PendingTotals::kMaxRows + 1);
  CHECK(queries.at(searchdb::DayTotals::kOtherQueries).searches == 10);
}

}  // namespace
}  // namespace freshet::analytics

#include <fmt/format.h>

#include "common/runtime/crypto.h"
#include "common/runtime/error.h"
#include "searchnode/execute/serve.h"
#include "searchnode/parse/cursor.h"
#include "searchnode/query/message_codec.h"
#include "searchnode/query/messages.h"
#include "searchnode/query/query_error.h"
#include "tests/searchnode/coordinate/market.h"
#include "tests/support/catch.h"
#include "tests/support/local_columns.h"

namespace freshet::inline query {
namespace {

// In these, every member of every struct differs from its default somewhere, and so appears in the bytes.

const SortPosition kPosition{{2.5}, integer_key(-7)};
const std::vector<SortKey> kByScore{{.by = SortKey::By::score}};
const TextPlan kPlan{.clauses = {{TextPlan::Role::optional, {{0, {{{"la", "mp"}, true, 1, 2}}, 0.5F, true}}}},
                     .fields = {{0, 3, 1, 0.5F}}};

Task sample_task() {
  const FieldRef member{8, "size"};
  const Filter near{.kind = Filter::Kind::within, .field = {2}, .centre = {48, 11}, .metres = 500};
  const Filter range{.kind = Filter::Kind::range, .field = {1}, .low = {std::int64_t{-5}, false}, .high = {1.5}};
  TextPlan plan = kPlan;
  plan.clauses[0].alternatives[0].field = plan.fields[0].field = 3;
  return {.query = {.collection = 1,
                    .text = plan,
                    .filter = {.kind = Filter::Kind::any, .children = {near, range}},
                    .refines = {{member, {.kind = Filter::Kind::in, .field = member, .values = {"M", Scalar{}}}}},
                    .now = WallTime(std::chrono::seconds(9)),
                    .boost = Boost{Boost::Op::ln, {{Boost::Op::distance, {}, 2, {2}, {1, 2}}}},
                    .sort = {{SortKey::By::distance, false, {2}, {3, 4}}},
                    .after = kPosition,
                    .limit = 300,
                    .fields = {0, 1},
                    .count = false,
                    .facets = {{FacetQuery::Kind::level, {6}, "Art", {1.0}, 5, {"Art > Oil"}, 2}},
                    .group_by = Grouping{{4}, true, {"s1"}}},
          .stats_request = TermStatsRequest{{0}, {{TermLookup::Kind::spellings, "lmap"}}},
          .last = kPosition};
}

TaskResult sample_reply() {
  const std::vector<Value> values{{}, std::int64_t{1}, 0.5, "text", std::vector<std::string>{"a"}, GeoPoint{1, 2}};
  return {.result = {.next = Sequence{77},
                     .hits = {{kPosition, 2.5, values, "s1", 4}},
                     .total = 1000,
                     .facets = {{{{"M", 3, "size", {0, 1}}}, 2, 1.0, 9.0}},
                     .groups = {{"s1", 4, true}}},
          .stats = {12, {{10, 55}}, {{1, 2, "lamp", 6}}}};
}

std::string refusal_of(const std::string& cursor, std::uint64_t search = 42,
                       const std::vector<FieldIndex>& searched = {0}) {
  parse::CursorOrigin origin{.search = search};
  try {
    decode_cursor(cursor, origin, testing::market_collection(), kByScore, searched);
  } catch (const QueryError& error) {
    return error.what();
  }
  return "";
}

TEST_CASE("version 1 of a request stays as it is") {
  const std::string bytes = encode_request({{std::make_shared<Task>(sample_task())}});
  CHECK(base64(bytes) ==
        "AQEBB/8/AQMBAwEBDwMBDwICbGECbXABAQIAAAA/AQEPAwAAQEAAAIA/AAAAPwMBAsUBCAECAwAAAAAAAEhAAAAAAAAAJkAAAAAA"
        "AEB/QDUGAQEDAQkAAQIAAAAAAAD4PwEDAwgBBHNpemUNBQMIAQRzaXplAgMBTQABgNHKCAEDCQEdAgAAAAAAAABAAQIDAAAAAAAA"
        "8D8AAAAAAAAAQAEPAgABAgMAAAAAAAAIQAAAAAAAABBAAQMBAgAAAAAAAARACH/////////5rAICAAEAAX8BAQYDQXJ0AQIAAAAA"
        "AADwPwUBAwlBcnQgPiBPaWwCAQcBBAEBAwJzMQEDAQABAwUEbG1hcAEDAQIAAAAAAAAEQAh/////////+Q==");
  const Task read = *decode_request(bytes)->tasks.at(0);
  CHECK(read.query == sample_task().query);
  CHECK(read.stats_request == sample_task().stats_request);
  CHECK(read.last == kPosition);
}

TEST_CASE("version 1 of a response stays as it is") {
  const std::string bytes = encode_response({{sample_reply()}, "no"});
  CHECK(base64(bytes) ==
        "AQMBAx9NAR8DAQIAAAAAAAAEQAh/////////+QAAAAAAAARABgABAgIAAAAAAADgPwMEdGV4dAQBAWEFAwAAAAAAAPA/AAAAAAAA"
        "AEADAnMxBOgHAQ8BDwMBTQMEc2l6ZQIAAQICAAAAAAAA8D8CAAAAAAAAIkABBwMCczEEAQcMAQMKNwEPAQIEbGFtcAYCbm8=");
  CHECK(decode_response(bytes)->replies.at(0) == sample_reply());
  CHECK(decode_response(bytes)->refusal == "no");
}

TEST_CASE("a message that is cut short, too long or newer is refused") {
  const std::string bytes = encode_request({{std::make_shared<Task>(sample_task())}});
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    CHECK_THROWS_AS(decode_request(bytes.substr(0, size)), FormatError);
  }
  CHECK_THROWS_AS(decode_request(bytes + '\0'), FormatError);
  CHECK_THROWS_WITH(decode_request('\2' + bytes.substr(1)), ContainsSubstring("version 2"));
  CHECK_THROWS_WITH(decode_request("\1\x40"), ContainsSubstring("newer"));
}

TEST_CASE("version 1 of a cursor stays as it is") {
  const WallTime time(std::chrono::seconds(9));
  const std::string text = parse::encode_cursor({42, time}, kPosition, kPlan);
  CHECK(text == "AQAqAYDRyggDAQIAAAAAAAAEQAh_________-QMBAwEBDgEPAgJsYQJtcAEBAgAAAD8BAQ4AAEBAAACAPwAAAD9ylIbQ");
  parse::CursorOrigin origin{.search = 42};
  const parse::Cursor cursor = decode_cursor(text, origin, testing::market_collection(), kByScore, {0});
  CHECK(cursor.after == kPosition);
  CHECK(cursor.plan == kPlan);
  CHECK(origin.boost_time == time);
}

TEST_CASE("the cursor of a long query is compressed") {
  TextPlan plan = kPlan;
  plan.clauses.resize(200, plan.clauses[0]);
  const std::string text = parse::encode_cursor({42}, kPosition, plan);
  CHECK(text.size() < 300);
  parse::CursorOrigin origin{.search = 42};
  CHECK(decode_cursor(text, origin, testing::market_collection(), kByScore, {0}).plan == plan);
}

TEST_CASE("a short cursor that unpacks to a huge plan is refused") {
  TextPlan plan = kPlan;
  plan.clauses[0].alternatives[0].slots[0].terms.resize(GENERATE(100'000, 4'000'000));
  const std::string text = parse::encode_cursor({42}, kPosition, plan);
  CHECK(text.size() < 600);
  CHECK_THAT(refusal_of(text), ContainsSubstring("damaged"));
}

TEST_CASE("the cursors of the longest queries are accepted") {
  using namespace testing;
  Dice dice(2);
  Rows rows;
  LocalColumns columns(market_collection(), 1);
  columns.apply(churn(rows, dice, 300, 0, 300));
  const int distinct_words = GENERATE(1, 3, 256);
  std::vector<std::string> words;
  words.reserve(256);
  for (int i = 0; i < 256; ++i) {
    words.push_back(i < distinct_words ? std::get<std::string>(dice.value_of("title")) : words[i % distinct_words]);
  }
  const std::string asked = fmt::format(R"("q":"{}","match":"any","typos":"always")", fmt::join(words, " "));
  const std::string next = columns.search("{" + asked + "}").find("next")->text;
  REQUIRE(!next.empty());
  CHECK(!columns.search(fmt::format(R"({{{},"cursor":"{}"}})", asked, next)).find("hits")->items.empty());
}

TEST_CASE("a damaged or foreign cursor is refused") {
  const std::string text = parse::encode_cursor({42}, kPosition, kPlan);
  REQUIRE(refusal_of(text).empty());
  CHECK_THAT(refusal_of(text, 43), ContainsSubstring("another search"));
  for (std::size_t i = 0; i + 1 < text.size(); ++i) {
    std::string changed = text;
    changed[i] = changed[i] == 'A' ? 'B' : 'A';
    CHECK_THAT(refusal_of(changed), ContainsSubstring("damaged"));
    CHECK_THAT(refusal_of(text.substr(0, i)), ContainsSubstring("damaged"));
  }
}

TEST_CASE("a cursor with a right checksum must still fit its search") {
  CHECK_FALSE(
      refusal_of(parse::encode_cursor({42}, kPosition, kPlan), 42, {1}).empty());  // It searches a hidden field.
  CHECK_FALSE(refusal_of(parse::encode_cursor({42}, {{"text"}, integer_key(1)}, kPlan)).empty());
  CHECK_FALSE(refusal_of(parse::encode_cursor({42}, {{}, integer_key(1)}, kPlan)).empty());
  CHECK_FALSE(refusal_of(parse::encode_cursor({42}, {{1.0}, "short"}, kPlan)).empty());
  TextPlan plan = kPlan;
  plan.clauses[0].alternatives[0].weight = -1;
  CHECK_FALSE(refusal_of(parse::encode_cursor({42}, kPosition, plan)).empty());
}

}  // namespace
}  // namespace freshet::inline query

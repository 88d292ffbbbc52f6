#include "common/runtime/crypto.h"
#include "common/runtime/endpoint.h"
#include "common/runtime/error.h"
#include "common/runtime/near_miss.h"
#include "common/runtime/time.h"
#include "tests/support/catch.h"

namespace freshet {

using namespace std::chrono_literals;

TEST_CASE("times are read as people and PostgreSQL write them, and written in UTC") {
  const auto [text, utc] = GENERATE(table<std::string, std::string>({
      {"2026-12-17", "2026-12-17T00:00:00Z"},
      {"2026-12-17 13:27", "2026-12-17T13:27:00Z"},
      {"2026-12-17T13:27:55.12Z", "2026-12-17T13:27:55.120Z"},
      {"2026-12-17 13:27:55.000001+01", "2026-12-17T12:27:55.000001Z"},
      {"2026-12-17 13:27:55 -05:30", "2026-12-17T18:57:55Z"},
      {"1969-12-31T23:59:59.5Z", "1969-12-31T23:59:59.500Z"},
      {"0001-01-01", "0001-01-01T00:00:00Z"},
      {"2400-02-29 23:59:59", "2400-02-29T23:59:59Z"},
      {"99999-12-31", "99999-12-31T00:00:00Z"},
      {"-infinity", "-infinity"},
  }));
  CHECK(format_time(parse_time(text).value()) == utc);
}

TEST_CASE("what is no time is refused") {
  for (const char* text : {"", "2026-02-30", "03/04/2026", "26-12-17", "2026-12-17 25:00", "999999999-01-01", "now"}) {
    CAPTURE(text);
    CHECK_FALSE(parse_time(text));
  }
}

TEST_CASE("durations add up") {
  CHECK(parse_duration("250ms") == 250ms);
  CHECK(parse_duration("1.5s") == 1500ms);
  CHECK(parse_duration("1d 1h30m") == 25h + 30min);
  for (const char* text : {"", "5", "-1s", "1 week", "infs", "99999999999d"}) CHECK_FALSE(parse_duration(text));
}

TEST_CASE("an endpoint is an address and a port") {
  CHECK(Endpoint::parse("localhost:80").to_string() == "127.0.0.1:80");
  CHECK(Endpoint::parse("[::1]:80").is_loopback());
  CHECK_FALSE(Endpoint::parse("0.0.0.0:80").is_loopback());
  for (const char* text : {"", "80", "127.0.0.1", "127.0.0.1:65536", "shop:80", "::1:80"})
    CHECK_THROWS_AS(Endpoint::parse(text), UsageError);
  CHECK(Endpoint::parse("[10.0.0.1]:80").to_string() == "10.0.0.1:80");
  CHECK(Endpoint::parse_named("search-0.shop:80").address == "search-0.shop");
  CHECK(Endpoint::parse_named(":80").is_wildcard());
  CHECK_FALSE(Endpoint::parse_named("127.example:80").is_loopback());
  for (const char* text : {"shop", "10.0.0.256:80", "http://shop:80", "[shop]:80", "a b:80", "[]:80"})
    CHECK_THROWS_AS(Endpoint::parse_named(text), UsageError);
}

TEST_CASE("base64 comes back in either alphabet, and nothing else does") {
  for (std::size_t size = 0; size < 8; ++size) {
    const std::string bytes(size, '\xfb');
    CHECK(decode_base64(base64(bytes)) == bytes);
    CHECK(decode_base64(base64url(bytes)) == bytes);
  }
  for (const char* text : {"A", "AA A", "A=AA", "AB", "é"}) CHECK_FALSE(decode_base64(text));
}

TEST_CASE("a slip of the hand gets the nearest name") {
  const std::vector<std::string_view> names{"prize", "price", "title"};
  CHECK(did_you_mean("Pirce", names) == "; did you mean \"price\"?");
  CHECK(did_you_mean("seller", names).empty());
}

}  // namespace freshet

#include "common/schema/decimal.h"

#include <random>

#include "tests/support/catch.h"

namespace freshet {

TEST_CASE("a decimal is read exactly, and rounded down where digits are cut") {
  const auto [text, floor, exact] = GENERATE(table<std::string, std::int64_t, bool>({
      {"19.99", 1999, true},
      {"+.5", 50, true},
      {"5.", 500, true},
      {"-0", 0, true},
      {"1.25e3", 125000, true},
      {"1999E-2", 1999, true},
      {"1.23000", 123, true},
      {"1.239", 123, false},
      {"-1.231", -124, false},
      {"-1e-99", -1, false},
      {"0e9999", 0, true},
      {"-92233720368547758.08", INT64_MIN, true},
  }));
  CAPTURE(text);
  const ScaledDecimal read = parse_decimal(text, 2).value();
  CHECK(read.floor == floor);
  CHECK(read.exact == exact);
}

TEST_CASE("what is no decimal, or too large, is refused") {
  for (const char* text :
       {"", ".", "-", "1e", "1.2.3", "1,5", "NaN", " 1", "92233720368547758.08", "-92233720368547758.081", "1e99999"}) {
    CAPTURE(text);
    CHECK_FALSE(parse_decimal(text, 2));
  }
}

TEST_CASE("a decimal is written plainly and reads back") {
  std::string written;
  append_decimal(written, -5, 3);
  CHECK(written == "-0.005");
  std::mt19937_64 random(1);
  for (int i = 0; i < 2000; ++i) {
    const std::int64_t units = static_cast<std::int64_t>(random()) >> (i % 64);
    written.clear();
    append_decimal(written, units, i % 19);
    REQUIRE(parse_decimal(written, i % 19).value().floor == units);
  }
}

}  // namespace freshet

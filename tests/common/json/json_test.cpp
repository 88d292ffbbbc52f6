#include <cmath>
#include <limits>

#include "common/json/json_value.h"
#include "common/json/json_writer.h"
#include "common/runtime/error.h"
#include "tests/support/catch.h"

namespace freshet {
namespace {

template <typename Write>
std::string written(Write write) {
  std::string out;
  JsonWriter json(out);
  write(json);
  return out;
}

TEST_CASE("the writer places commas and writes numbers plainly") {
  CHECK(written([](JsonWriter& json) {
          json.begin_object().key("a").begin_array().number(19.99).number(1e20).number(1e21).number(0.1F);
          json.decimal(-5, 2).integer(std::numeric_limits<std::int64_t>::min()).number(std::nan("")).end_array();
          json.key("b").begin_object().end_object().key("c").null().end_object();
        }) == R"({"a":[19.99,100000000000000000000,1e+21,0.1,-0.05,-9223372036854775808,"NaN"],"b":{},"c":null})");
}

TEST_CASE("any byte at any place in a string is read back, or as U+FFFD if it is not UTF-8") {
  for (int byte = 0; byte < 256; ++byte) {
    for (std::size_t place = 0; place < 20; ++place) {
      const std::string before(place, 'a');
      const std::string text = before + static_cast<char>(byte) + "bcdefghié😀";
      const std::string read = parse_json(written([&](JsonWriter& json) { json.string(text); })).text;
      REQUIRE(read == (byte < 0x80 ? text : before + "\uFFFDbcdefghié😀"));
    }
  }
}

TEST_CASE("parsed numbers keep their digits") {
  const JsonValue value = parse_json("\uFEFF {\"n\": [19.990, -9007199254740993, 123456789012345678901234.5, 1E-2]} ");
  std::string digits;
  for (const JsonValue& item : value.find("n")->items) {
    digits += item.text + " ";
  }
  CHECK(digits == "19.990 -9007199254740993 123456789012345678901234.5 1E-2 ");
  CHECK(value.find("m") == nullptr);
}

TEST_CASE("bad JSON is refused with its place") {
  CHECK_THROWS_WITH(parse_json(R"({"a": 1,, "b": 2})"), ContainsSubstring("at byte 9"));
  CHECK_THROWS_WITH(parse_json("{} {}"), ContainsSubstring("text after the value"));
  CHECK_THROWS_AS(parse_json(""), FormatError);
  CHECK_THROWS_AS(parse_json(std::string(kMaxJsonDepth + 1, '[') + std::string(kMaxJsonDepth + 1, ']')), FormatError);
}

}  // namespace
}  // namespace freshet

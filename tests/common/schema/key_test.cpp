#include "common/schema/key.h"

#include <random>
#include <tuple>

#include "common/runtime/error.h"
#include "tests/support/catch.h"

namespace freshet {

TEST_CASE("keys compare as their parts do, and come back from their ids") {
  const std::vector types{KeyType::text, KeyType::integer, KeyType::text};
  const std::vector<std::string> texts{"", "a", "a b", "ab", "b", "\"\\", "é", "\x01"};
  const std::vector<std::int64_t> numbers{INT64_MIN, -256, -1, 0, 1, 255, 256, (1LL << 53) + 1, INT64_MAX};
  std::mt19937 random(1);
  const auto draw = [&] {
    const std::tuple parts{texts[random() % texts.size()], numbers[random() % numbers.size()],
                           texts[random() % texts.size()]};
    const std::string number = std::to_string(std::get<1>(parts));
    const std::vector<std::string_view> written{std::get<0>(parts), number, std::get<2>(parts)};
    return std::pair(parts, key_from_parts(types, written).value());
  };
  for (int i = 0; i < 2000; ++i) {
    const auto [a, key_a] = draw();
    const auto [b, key_b] = draw();
    REQUIRE((a < b) == (key_a < key_b));
    REQUIRE(key_from_id(types, key_to_id(types, key_a)) == key_a);
  }
}

TEST_CASE("an id is the part itself, or a JSON array of several") {
  const std::vector uuid{KeyType::uuid};
  CHECK(key_to_id(uuid, key_from_id(uuid, "A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11").value()) ==
        "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11");
  const std::vector pair{KeyType::integer, KeyType::text};
  CHECK(key_to_id(pair, key_from_id(pair, R"([ "7", "blue" ])").value()) == R"([7,"blue"])");
}

TEST_CASE("an id that fits no key gives none") {
  for (const char* id : {"", "7x", "1.5", "9223372036854775808"})
    CHECK_FALSE(key_from_id(std::vector{KeyType::integer}, id));
  CHECK_FALSE(key_from_id(std::vector{KeyType::uuid}, "a0eebc99"));
  const std::vector pair{KeyType::text, KeyType::integer};
  for (const char* id : {"a", "[]", R"(["a"])", R"(["a",1,2])", R"(["a",null])", R"(["a\u0000",1])"})
    CHECK_FALSE(key_from_id(pair, id));
  CHECK_THROWS_AS(key_parts(pair, "no end"), FormatError);
}

TEST_CASE("the column of a key never changes") {
  std::string columns;
  for (int id = 0; id < 16; ++id) columns += std::to_string(raw(column_of(integer_key(id), 7)));
  CHECK(columns == "6356146641655045");
}

}  // namespace freshet

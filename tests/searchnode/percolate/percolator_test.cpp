#include "searchnode/percolate/percolator.h"

#include <map>
#include <random>
#include <set>

#include "common/json/json_writer.h"
#include "tests/support/catch.h"
#include "tests/support/local_columns.h"

namespace freshet::percolate {
namespace {

using Texts = std::vector<std::string>;

const Texts kWords = {"lamp",       "lamps",    "red",      "battery",    "batteries",  "t",      "shirt",  "t-shirts",
                      "tshirt",     "tv",       "new york", "television", "nyc",        "the",    "for",    "jacket",
                      "jackets",    "s",        "men's",    "men",        "wh-1000xm4", "wh1000", "xm4",    "500ml",
                      "0.5 l",      "2x4",      "2 in x 4", "27\"",       "27 inch",    "c++",    "U.S.A.", "usa",
                      "child",      "children", "dying",    "x-dies",     "xdying",     "at&t",   "007",    "7",
                      "978-3-1614", "97831614", "Müller",   "mueller",    "Lederjacke", "leder",  "jacke",  "运动鞋",
                      "👍",         "running",  "runs"};
const Texts kFilters = {"price < 50",
                        "price >= 30",
                        "price between 20 and 60",
                        "price = 40",
                        "price > 20 and price < 70 and brand = 'a'",
                        "brand in ('a', 'b')",
                        "brand = 'c' or price < 20",
                        "brand = 'a' or category under 'x > y'",
                        "not price < 50",
                        "price is null",
                        "category under 'x'",
                        "category = 'x > y'",
                        "_id = 3",
                        "price < 10 or price > 80",
                        "ends_at < now() + interval '1 hour'"};
constexpr WallTime kNow{std::chrono::days(20'500)};

std::string as_json(std::string_view text) {
  std::string json;
  JsonWriter(json).string(text);
  return json;
}

Collection listings(const std::string& language, bool infix) {
  return {.name = "items",
          .key = {KeyType::integer},
          .fields = {{.name = "brand", .type = FieldType::keyword},
                     {.name = "category", .type = FieldType::path},
                     {.name = "ends_at", .type = FieldType::timestamp},
                     {.name = "notes", .language = language, .infix = infix},
                     {.name = "price", .type = FieldType::integer},
                     {.name = "title", .language = "en"}},
          .expires = 2,
          .synonyms = {{"tv", "television"}, {"nyc", "new york"}}};
}

class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}

  std::int64_t below(std::size_t count) { return static_cast<std::int64_t>(random_() % count); }
  const std::string& one_of(const Texts& texts) { return texts[below(texts.size())]; }

  std::string words(int most) {
    std::string text = one_of(kWords);
    for (std::int64_t more = below(most); more > 0; --more) text += " " + one_of(kWords);
    return text;
  }

  std::string query() {
    switch (below(10)) {
      case 0:
        return "";
      case 1:
        return "\"" + words(2) + "\"";
      case 2:
        return words(1) + " -" + words(1);
      case 3:
        return one_of({"lam*", "b*", "televis*", "atter", "-red", "+++", "t shirt", "jacket s", "leder jacke"});
      default:
        return words(2);
    }
  }

  Value value(FieldIndex field) {
    if (below(8) == 0) return {};
    switch (field) {
      case 0:
        return one_of({"a", "b", "c"});
      case 1:
        return one_of({"x", "x > y", "x > y > z", "w"});
      case 2:
        return (kNow + std::chrono::minutes(40 * below(5) - 20)).time_since_epoch().count();
      case 4:
        return 10 * below(10);
      default:
        return words(8);
    }
  }

 private:
  std::mt19937 random_;
};

}  // namespace

TEST_CASE("a document enters the searches that find it now and did not before") {
  const unsigned seed = GENERATE(1, 2, 3);
  const Collection collection = listings(seed == 2 ? "de" : "en", seed == 3);
  Dice dice(seed);
  Percolator percolator({{collection}}, "items", {});
  testing::LocalColumns plain(collection, 1);
  plain.context.now = kNow;
  std::map<Percolator::Id, std::string> searches;
  const auto add_search = [&] {
    const std::string q = as_json(dice.query());
    const std::string filter = as_json(dice.below(2) == 0 ? dice.one_of(kFilters) : "");
    const std::string match = as_json(dice.below(4) == 0 ? "any" : "all");
    const std::string body =
        R"({"typos":"off","fields":"price","q":)" + q + R"(,"filter":)" + filter + R"(,"match":)" + match + "}";
    REQUIRE(searches.emplace(percolator.add({.q = q, .filter = filter, .match = match}), body).second);
  };
  const auto finding = [&](const std::string& id) {
    std::set<std::string> bodies;
    for (const auto& [search, body] : searches) {
      if (plain.search_text(body).find(R"("id":")" + id + '"') != std::string::npos) bodies.insert(body);
    }
    return bodies;
  };

  std::map<Key, Update> documents;
  std::size_t entries = 0;
  for (int round = 0; round < 8; ++round) {
    while (searches.size() < 50) add_search();
    const std::int64_t id = 1 + dice.below(5);
    const Key key = integer_key(id);
    std::set<std::string> before = finding(std::to_string(id));
    for (int write = 0; write < 6; ++write) {
      const auto known = documents.find(key);
      Update after = known != documents.end() ? known->second : Update{.key = key};
      for (FieldIndex field = 0; field < collection.fields.size(); ++field) {
        if (known == documents.end() || dice.below(field == 4 ? 2 : 4) == 0) {
          apply_patch(after, {.values = {{field, dice.value(field)}}});
        }
      }
      plain.apply({after});
      std::set<std::string> found = finding(std::to_string(id));
      std::set<std::string> expected;
      std::ranges::set_difference(found, before, std::inserter(expected, expected.end()));
      std::set<std::string> entered;
      for (const auto search : percolator.entered(known != documents.end() ? &known->second : nullptr, after, kNow)) {
        entered.insert(searches.at(search));
      }
      const std::string document =
          plain.search_text(R"({"include_expired":true,"filter":"_id = )" + std::to_string(id) + "\"}");
      CAPTURE(seed, document);
      REQUIRE(entered == expected);
      entries += entered.size();
      documents[key] = after;
      before = std::move(found);
    }
    std::erase_if(searches,
                  [&](const auto& search) { return dice.below(3) > 0 && (percolator.remove(search.first), true); });
  }
  CHECK(entries > 40);
}

TEST_CASE("every way to write a word finds the same as in a search") {
  const Collection collection = listings("de", true);
  Percolator percolator({{collection}}, "items", {});
  testing::LocalColumns plain(collection, 1);
  Texts texts = kWords;
  texts.insert(texts.end(), {"t shirt", "jacket s", "leder jacke", "at and t", "atter", "x dying", "978 3 1614"});
  std::set<std::pair<std::string, std::string>> entered;
  std::set<std::pair<std::string, std::string>> found;
  for (const std::string& q : texts) percolator.add({.q = as_json(q)});
  std::vector<Update> documents;
  for (std::size_t i = 0; i < 2 * texts.size(); ++i) {
    documents.push_back(
        {.key = integer_key(static_cast<std::int64_t>(i)), .values = {{i % 2 == 0 ? 3U : 5U, texts[i / 2]}}});
    for (const auto id : percolator.entered(nullptr, documents.back(), kNow))
      entered.emplace(texts[id], std::to_string(i));
  }
  plain.load(documents);
  for (const std::string& q : texts) {
    const JsonValue answer = plain.search(R"({"typos":"off","limit":200,"q":)" + as_json(q) + "}");
    for (const JsonValue& hit : answer.find("hits")->items) found.emplace(q, hit.find("id")->text);
  }
  CHECK(found.size() > 3 * texts.size());
  for (const auto& pair : found) {
    CAPTURE(pair.first, texts[std::stoul(pair.second) / 2]);
    CHECK(entered.contains(pair));
  }
  CHECK(entered.size() == found.size());
}

TEST_CASE("a change looks only at the searches that it may concern") {
  Percolator percolator({{listings("en", false)}}, "items", {});
  const auto lamp = [](std::int64_t price, const std::string& title = "brass lamp 17") {
    return Update{.key = integer_key(1), .values = {{4, price}, {5, title}}};
  };
  for (int i = 0; i < 20; ++i) percolator.observe(lamp(1, "lamp"));
  for (int i = 0; i < 1000; ++i) {
    percolator.add(
        {.q = as_json("lamp " + std::to_string(i)), .filter = as_json("price < " + std::to_string(100 + i))});
  }
  const Percolator::Id dear = percolator.add({.q = as_json("brass"), .filter = as_json("price > 5000")});
  const auto bid = [&](std::int64_t from, std::int64_t to) {
    const Update before = lamp(from);
    return percolator.entered(&before, lamp(to), kNow);
  };

  CHECK(bid(1, 5000).empty());
  CHECK(bid(4000, 2000).empty());
  CHECK(percolator.candidates() == 0);
  CHECK(bid(2000, 116) == std::vector<Percolator::Id>{17});
  CHECK(bid(5000, 5001) == std::vector{dear});
  CHECK(percolator.candidates() == 4);
  percolator.remove(dear);
  CHECK(bid(5000, 5001).empty());
  CHECK(percolator.candidates() == 4);
}

}  // namespace freshet::percolate

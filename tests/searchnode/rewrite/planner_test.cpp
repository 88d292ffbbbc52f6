// What matches for each kind of text is in cases.jsonl.

#include <random>

#include "common/runtime/error.h"
#include "searchnode/rewrite/ranking.h"
#include "tests/searchnode/rewrite/shelf.h"
#include "tests/support/catch.h"

namespace freshet::testing {
namespace {

std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

/// Few fragments, so that forms, joins, splits and near spellings abound.
std::string random_text(std::mt19937& random, unsigned most_words) {
  constexpr auto kFragments = std::to_array<std::string_view>(
      {"back",  "pack",   "packs", "backpack", "t",     "shirt",  "tshirt", "skirt", "shrit", "tv",  "television",
       "men's", "16",     "gb",    "x",        "4",     "1/2",    "c++",    "运动",  "鞋",    "包",  "🔥",
       "gal",   "gallon", "for",   "a",        "knife", "knives", "in",     "978",   "0042",  "運動"});
  constexpr auto kJoints = std::to_array<std::string_view>({" ", " ", " ", " ", "-", "", " -", "* ", " \"", "\" "});
  std::string text;
  for (unsigned words = 1 + random() % most_words; words > 0; --words) {
    text.append(kFragments[random() % kFragments.size()]).append(kJoints[random() % kJoints.size()]);
  }
  return text;
}

TEST_CASE("hits and scores are the same on any number of columns") {
  std::mt19937 random(1);
  std::size_t with_hits = 0;
  for (int shelves = 0; shelves < 20; ++shelves) {
    std::vector<std::string> listings(2 + random() % 30);
    for (std::string& listing : listings) listing = random_text(random, 4) + '\t' + random_text(random, 6);
    const Shelf one(listings, {.synonyms = {{"tv", "television", "back pack"}}});
    const Shelf three(listings, {.columns = 3, .synonyms = {{"tv", "television", "back pack"}}});
    for (int queries = 0; queries < 100; ++queries) {
      const rewrite::TextRequest request{.q = random_text(random, 3),
                                         .match = static_cast<rewrite::WordMatch>(random() % 3),
                                         .typos = static_cast<rewrite::TypoMode>(random() % 3),
                                         .prefix = random() % 3 == 0};
      INFO(request.q);
      const std::vector<Hit> hits = one.hits(one.plan(request));
      REQUIRE(hits == three.hits(three.plan(request)));
      REQUIRE(one.suggest(request.q) == three.suggest(request.q));
      with_hits += hits.empty() ? 0 : 1;
    }
  }
  CHECK(with_hits > 1000);
}

TEST_CASE("any text finds itself as plain words") {
  std::mt19937 random(2);
  std::vector<std::string> listings(200);
  for (std::string& listing : listings) listing = random_text(random, 8);
  const Shelf shelf(listings, {.columns = 2});
  for (std::int64_t id = 1; id <= std::ssize(listings); ++id) {
    INFO(listings[id - 1]);
    REQUIRE(std::ranges::binary_search(shelf.found({.q = listings[id - 1], .operators = false}), id));
  }
}

TEST_CASE("a blank query asks nothing, and known words ask once") {
  const Shelf shelf({"Red running shoes", "Sony WH-1000XM4"});
  CHECK(shelf.found({.q = " \u3000"}) == Ids{1, 2});
  CHECK(shelf.rounds() == 0);
  CHECK(shelf.found({.q = "red shoe"}) == Ids{1});
  CHECK(shelf.rounds() == 1);
  CHECK(shelf.found({.q = "wh1000xm4"}) == Ids{2});
  CHECK(shelf.rounds() == 2);
}

TEST_CASE("plain English takes two lookups for each word, and one for each two") {
  const Shelf shelf({"Blue running shoes"});
  CHECK(shelf.found({.q = "blue running shoes"}) == Ids{1});
  CHECK(shelf.lookups() == 8);
}

TEST_CASE("a word counts for more in a heavier field, and only the named fields are searched") {
  const Shelf shelf({"Oak table\twith lamp", "Oak lamp\twith table"});
  CHECK(shelf.ranked({.q = "lamp"}) == Ids{2, 1});
  CHECK(shelf.found({.q = "lamp", .fields = {Shelf::kDescription}}) == Ids{1});
  CHECK(shelf.found({.q = "table lamp"}) == Ids{1, 2});
  CHECK(shelf.found({.q = "\"table with\""}).empty());
}

TEST_CASE("a word that is typed twice counts once") {
  const Shelf shelf({"Oak table", "Oak chair", "Lamp"});
  CHECK(shelf.hits(shelf.plan({.q = "oak oak"})) == shelf.hits(shelf.plan({.q = "oak"})));
}

TEST_CASE("a plural counts for more than another word of the stem") {
  const Shelf shelf(
      {"Floor lamp", "Oak floorings, oiled", "Oak flooring, oiled", "Wall shelving", "Oak shelves, oiled"});
  CHECK(shelf.ranked({.q = "flooring"}) == Ids{3, 2, 1});
  CHECK(shelf.ranked({.q = "shelves"}) == Ids{5, 4});
}

TEST_CASE("the form that the catalogue prefers counts almost like the typed one") {
  const auto first_of = [](std::size_t singulars) {
    std::vector<std::string> listings{"Rugs, wool", "Rug, wool", "Double sided tape for rugs of all sizes"};
    listings.resize(listings.size() + singulars, "Rug of red cotton");
    Ids ranked = Shelf(listings, {.columns = 2}).ranked({.q = "rugs"});
    ranked.resize(2);
    return ranked;
  };
  CHECK(first_of(5) == Ids{1, 3});
  CHECK(first_of(40) == Ids{1, 2});
}

TEST_CASE("with match=any, a typo that a seller made too also finds the common spelling") {
  std::vector<std::string> listings(rewrite::kRareWordOneIn, "Oak table");
  listings[0] = "Pressure guage";
  std::fill_n(listings.begin() + 1, 10, "Tyre gauge");
  std::fill_n(listings.begin() + 11, 2, "Oak sable");
  const Shelf shelf(listings, {.columns = 2});
  constexpr auto kAny = rewrite::WordMatch::any;
  const Ids hits = shelf.ranked({.q = "guage", .match = kAny});
  REQUIRE(hits.size() == 11);
  CHECK(hits.front() == 1);
  CHECK(shelf.found({.q = "guage"}) == Ids{1});
  CHECK(shelf.found({.q = "guage", .match = kAny, .typos = rewrite::TypoMode::off}) == Ids{1});
  CHECK(shelf.found({.q = "\"guage\"", .match = kAny}) == Ids{1});
  const int rounds = shelf.rounds();
  CHECK(shelf.found({.q = "sable", .match = kAny}) == Ids{12, 13});
  CHECK(shelf.rounds() == rounds + 1);
}

TEST_CASE("a word is corrected once its last document has gone") {
  Shelf shelf({"Camera", "Camrea"});
  CHECK(shelf.found({.q = "camrea"}) == Ids{2});
  shelf.erase(2);
  CHECK(shelf.found({.q = "camrea"}) == Ids{1});
}

TEST_CASE("documents outside the scope affect neither spellings, scores nor suggestions") {
  const Shelf alone({"Digital camera"});
  Shelf shared({"Digital camera", "Camrea", "Camera camping kit"});
  shared.restrict_to(1);
  CHECK(shared.found({.q = "camrea"}) == Ids{1});
  CHECK(shared.plan({.q = "digital camrea"}) == alone.plan({.q = "digital camrea"}));
  CHECK(shared.suggest("cam") == std::vector<rewrite::Suggestion>{{"camera", 1}});
}

TEST_CASE("a query past a limit is refused, not shortened") {
  const Shelf shelf({"Oak table"});
  CHECK(shelf.found({.q = repeated("oak ", rewrite::kMaxQueryTokens)}) == Ids{1});
  CHECK_THROWS_AS(shelf.plan({.q = repeated("oak ", rewrite::kMaxQueryTokens + 1)}), TextLimitError);
  CHECK_THROWS_WITH(shelf.plan({.q = repeated("a", rewrite::kMaxQueryBytes + 1)}), ContainsSubstring("limit is 4096"));
}

}  // namespace
}  // namespace freshet::testing

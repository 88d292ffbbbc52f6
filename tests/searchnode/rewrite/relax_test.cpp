// What a search does without, and what it says of that and of its corrections.

#include "searchnode/rewrite/optional_words.h"
#include "tests/searchnode/rewrite/shelf.h"
#include "tests/support/catch.h"

namespace freshet::testing {
namespace {

using rewrite::DropOrder;
using Words = std::vector<std::string>;

const Shelf& furniture() {
  static const Shelf kShelf({"Red leather sofa", "Red chair", "Red lamp", "Teak table", "Leather chair"},
                            {.columns = 2});
  return kShelf;
}

std::pair<Ids, Words> relaxed(const std::string& q, DropOrder order = DropOrder::least_telling) {
  const rewrite::TextRequest request{.q = q, .match = rewrite::WordMatch::relax, .drop_order = order};
  Words dropped;
  for (const auto& change : furniture().planned(request).interpretation().dropped) dropped.push_back(change.typed);
  return {furniture().found(request), dropped};
}

TEST_CASE("a relaxed search keeps all words if they find anything") {
  CHECK(relaxed("red chair") == std::pair(Ids{2}, Words{}));
  CHECK(relaxed("chair in red") == std::pair(Ids{2}, Words{}));
}

TEST_CASE("a relaxed search drops unknown words, then as few and as common ones as it can") {
  CHECK(relaxed("red XK-900 chair") == std::pair(Ids{2}, Words{"XK-900"}));
  CHECK(relaxed("Red teak table") == std::pair(Ids{4}, Words{"Red"}));
  CHECK(relaxed("red leather teak sofa") == std::pair(Ids{1}, Words{"teak"}));
  CHECK(relaxed("red leather teak") == std::pair(Ids{1}, Words{"teak"}));
  CHECK(relaxed("red teak chair lamp") == std::pair(Ids{4}, Words{"red", "chair", "lamp"}));
}

TEST_CASE("a relaxed search keeps a word, and its exclusions") {
  CHECK(relaxed("qqq zzz") == std::pair(Ids{}, Words{}));
  CHECK(relaxed("qqq for zzz") == std::pair(Ids{}, Words{}));
  CHECK(relaxed("qqq chair -red") == std::pair(Ids{5}, Words{"qqq"}));
  CHECK(relaxed("lamp sofa -red") == std::pair(Ids{}, Words{}));
}

TEST_CASE("words may also go from either end, or all at once") {
  CHECK(relaxed("red teak table", DropOrder::last_words) == std::pair(Ids{1, 2, 3}, Words{"teak", "table"}));
  CHECK(relaxed("teak table lamp", DropOrder::first_words) == std::pair(Ids{3}, Words{"teak", "table"}));
  CHECK(relaxed("teak lamp", DropOrder::all_words).first == Ids{3, 4});
}

TEST_CASE("a query of any length is relaxed to one word in a bounded number of attempts") {
  for (std::size_t words = 1; words <= rewrite::kMaxQueryTokens; ++words) {
    std::vector<rewrite::Unit> units;
    units.reserve(words);
    for (std::size_t i = 0; i < words; ++i) units.push_back({.words = {{.term = std::to_string(i)}}});
    const std::vector<rewrite::Expansion> all_known{{.last = words - 1}};
    const auto attempts = relaxations(units, all_known, std::vector<double>(words, 1), DropOrder::least_telling);
    REQUIRE(attempts.size() <= rewrite::kMaxRelaxations);
    REQUIRE(attempts.back().size() == words - 1);
  }
}

TEST_CASE("corrections are put where the words were typed") {
  const auto corrected = [](const std::string& q, rewrite::TypoMode typos = rewrite::TypoMode::fallback) {
    const rewrite::Interpretation said = furniture().planned({.q = q, .typos = typos}).interpretation();
    return said.with(said.corrections);
  };
  CHECK(corrected("Red LETHER soaf -lamp") == "Red leather sofa -lamp");
  CHECK(corrected("teakchair") == "teak chair");
  CHECK(corrected("Chairs", rewrite::TypoMode::always).empty());
  CHECK(corrected("lether", rewrite::TypoMode::off).empty());
}

}  // namespace
}  // namespace freshet::testing

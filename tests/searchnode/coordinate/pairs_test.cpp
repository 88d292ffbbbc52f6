// Neighbouring terms in large segments, against segments that are too small for any shortcut and read positions.

#include <fmt/core.h>

#include "searchnode/execute/search.h"
#include "searchnode/index/lexicon.h"
#include "tests/searchnode/coordinate/market.h"
#include "tests/support/catch.h"
#include "tests/support/local_columns.h"

namespace freshet::testing {
namespace {

constexpr index::IndexOptions kPlainSegments{.background = false, .max_segment_documents = 128};

const Collection kParts{
    .name = "items",
    .key = {KeyType::integer},
    .fields = {{.name = "title", .language = "en"},
               {.name = "shop", .type = FieldType::integer},
               {.name = "tags", .type = FieldType::keyword, .language = "en", .array = true, .searchable = true}}};

/// Common words, rare ones, and their forms. Many join to another, or are a quantity.
std::string fragment(Dice& dice) {
  if (dice.one_in(30)) return dice.one_of({"coats", "raining", "raincoat", "ozs", "tshirts", "pot", "tea", "teapots"});
  return dice.one_of({"rain", "coat", "t", "shirt", "for", "the", "6", "100", "oz", "x", "m", "l", "ml", "men's"});
}

std::string fragments(Dice& dice, int count) {
  std::string text;
  while (count-- > 0) text += fragment(dice) + dice.one_of({" ", " ", " ", "-", ""});
  return text;
}

std::vector<Update> change_parts(Dice& dice, int changes) {
  std::vector<Update> updates;
  while (std::ssize(updates) < changes) {
    const Key key = integer_key(dice.below(4000));
    const std::string title = fragments(dice, 1 + dice.below(dice.one_in(60) ? 60 : 9));
    updates.push_back(dice.one_in(10) ? Update{.kind = Update::Kind::erase, .key = key}
                                      : Update{.key = key, .values = {{0, title}, {1, std::int64_t{dice.below(9)}}}});
  }
  return updates;
}

TEST_CASE("phrases, splits, optional words and totals are the same with the shortcuts for pairs") {
  Dice dice(1);
  LocalColumns large(kParts, 1);
  LocalColumns plain(kParts, 1, kPlainSegments);
  int with_hits = 0;
  for (const int changes : {6000, 40, 300}) {
    const std::vector<Update> updates = change_parts(dice, changes);
    large.apply(updates);
    plain.apply(updates);
    if (changes > 1000) large.settle();
    for (int round = 0; round < 250; ++round) {
      const std::string quote = dice.one_in(5) ? R"(\")" : "";
      const std::string body = fmt::format(
          R"({{"q":"{0}{1}{0}","match":"{2}","total":"{3}","filter":"{4}","limit":{5},"fields":[]}})", quote,
          fragments(dice, 1 + dice.below(3)), dice.one_of({"all", "all", "any"}), dice.one_of({"none", "exact"}),
          dice.one_of({"", "", "shop > 1", "shop = 1"}), 1 + dice.below(30));
      CAPTURE(changes, body);
      const std::string answer = large.search_text(body);
      REQUIRE(answer == plain.search_text(body));
      with_hits += parse_json(answer).find("hits")->items.empty() ? 0 : 1;
    }
  }
  CHECK(with_hits > 500);
}

TEST_CASE("a word is split only where its halves meet in a document that counts") {
  const bool is_large = GENERATE(false, true);
  const std::string others_text = GENERATE("coat coats ra rain", "coat coats raincoat ra rain");
  LocalColumns columns(kParts, 1, is_large ? index::IndexOptions{.background = false} : kPlainSegments);
  std::vector<Update> puts{{.key = integer_key(0), .values = {{0, "rain coats"}}}};
  for (int id = 1; id < 600; ++id) puts.push_back({.key = integer_key(id), .values = {{0, others_text}}});
  columns.load(puts);
  const auto splits = [&] { return index::Lexicon(columns.view(Column{}), 0).splits(0, "raincoat"); };
  CHECK(splits() == std::vector<std::string>{"rain coats"});

  const index::ReadView view = columns.view(Column{});
  const Filter others{.kind = Filter::Kind::negate, .children = {has_any_key(std::vector{integer_key(0)})}};
  CHECK(index::Lexicon(view, 0, execute::select(view, {.filter = others}, {})).splits(0, "raincoat").empty());
  columns.apply({{.kind = Update::Kind::erase, .key = integer_key(0)}});
  CHECK(splits().empty());
}

TEST_CASE("a phrase stays within one of many short values") {
  LocalColumns columns(kParts, 1);
  // With the gaps between them, `pine` stands 32 positions after the place before `red`.
  const std::vector<std::string> tags{"oak desk", "red lamp", "tin cup", "wool rug", "old pine"};
  std::vector<Update> puts{{.key = integer_key(0), .values = {{2, tags}}}};
  for (int id = 1; id < 300; ++id) {
    puts.push_back({.key = integer_key(id), .values = {{2, std::vector<std::string>{"pine", "red", "old"}}}});
  }
  columns.load(puts);
  CHECK(columns.search(R"({"q":"\"old pine\""})").find("total")->text == "1");
  CHECK(columns.search(R"({"q":"\"pine red\""})").find("total")->text == "0");
}

}  // namespace
}  // namespace freshet::testing

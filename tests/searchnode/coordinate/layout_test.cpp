#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "tests/searchnode/coordinate/reference.h"
#include "tests/support/catch.h"
#include "tests/support/local_columns.h"

namespace freshet::testing {
namespace {

/// Small segments with value orders, so that few documents reach every path.
constexpr index::IndexOptions kTinySegments{
    .background = false, .max_segment_documents = 150, .min_ordered_documents = 16};

std::uint32_t seed_count() {
  const char* asked = std::getenv("FRESHET_TEST_SEEDS");
  return asked != nullptr ? std::stoul(asked) : 6;
}

LocalColumns market_columns(std::uint32_t columns, index::IndexOptions options = kTinySegments) {
  LocalColumns made(market_collection(), columns, options);
  made.context.now = WallTime(std::chrono::seconds(static_cast<int>(kMarketNow)));
  return made;
}

/// The same rows on 1 and 3 columns, loaded at once and after living through every update.
struct Layouts {
  explicit Layouts(Dice& dice) {
    for (const std::uint32_t columns : {1, 3, 1, 3}) {
      all.push_back(market_columns(columns, all.empty() ? index::IndexOptions{.background = false} : kTinySegments));
    }
    for (int batch = 0; batch < 30; ++batch) {
      const std::vector<Update> updates = churn(rows, dice, 1 + dice.below(120), -20, 380);
      for (LocalColumns* lived_in : {&all[2], &all[3]}) {
        lived_in->apply(updates);
        if (dice.one_in(10)) {
          lived_in->settle();
        }
      }
    }
    std::vector<Update> base;
    for (const auto& [id, row] : rows) {
      base.push_back(put_of(id, row));
    }
    all[0].load(base);
    all[1].load(base);
  }

  /// From a search that can prune nothing. How a score is made up is for the tests of ranking.
  std::map<std::int64_t, double> scores(const PlainSearch& search) const {
    std::map<std::int64_t, double> found;
    const JsonValue answer =
        all[0].search("{" + search.scoring_json() + R"(,"include_expired":true,"sort":"_id","limit":1000})");
    for (const JsonValue& hit : answer.find("hits")->items) {
      found[std::stoll(hit.find("id")->text)] = std::stod(hit.find("score")->text);
    }
    return found;
  }

  Rows rows;
  std::vector<LocalColumns> all;
};

/// The hits of every page. `between` runs after each, and gives the columns that answer the next.
template <typename Between>
std::vector<std::string> walk_pages(const std::string& members, Between between) {
  std::vector<std::string> hits;
  std::string cursor;
  do {
    const JsonValue page = between().search("{" + members + R"(,"cursor":")" + cursor + "\"}");
    const std::vector<std::string> more = outcome_of(page).hits;
    REQUIRE((cursor.empty() || page.find("next")->is_null() || !more.empty()));
    hits.insert(hits.end(), more.begin(), more.end());
    cursor = page.find("next")->text;
    REQUIRE(hits.size() < 5000);
  } while (!cursor.empty());
  return hits;
}

TEST_CASE("every layout gives the hits, order, totals and facets of a plain search") {
  for (std::uint32_t seed = 1; seed <= seed_count(); ++seed) {
    Dice dice(seed);
    const Layouts layouts(dice);
    int with_hits = 0;
    for (int round = 0; round < 120; ++round) {
      const PlainSearch search = random_search(dice);
      const std::string body = "{" + search.json() + ",\"offset\":" + std::to_string(search.offset) + "}";
      CAPTURE(seed, body);
      const Outcome expected = plain_outcome(search, layouts.rows, layouts.scores(search));
      const std::string first = layouts.all[0].search_text(body);
      REQUIRE(outcome_of(parse_json(first)).text() == expected.text());
      for (std::size_t layout = 1; layout < layouts.all.size(); ++layout) {
        CAPTURE(layout);
        REQUIRE(layouts.all[layout].search_text(body) == first);  // with every score and the cursor
      }
      with_hits += expected.hits.empty() ? 0 : 1;
    }
    CHECK(with_hits > 30);
  }
}

/// Titles of up to 45 words, with joined words, and with many that begin alike.
std::vector<Update> odd_titles(Dice& dice, int first, int last) {
  std::vector<Update> puts;
  for (int id = first; id < last; ++id) {
    std::string title;
    for (int words = 1 + dice.below(dice.one_in(4) ? 45 : 12); words > 0; --words) {
      title +=
          std::get<std::string>(dice.value_of("title")) + dice.one_of({" ", " ", " ", "s ", "-", "2 ", "er ", "y "});
    }
    puts.push_back(
        {.key = integer_key(id), .values = {{0, title}, {2, std::int64_t{dice.below(1 + dice.below(900))}}}});
  }
  return puts;
}

std::string boosted_typing(Dice& dice) {
  std::string typed;
  for (int words = dice.below(4); words > 0; --words) {
    typed += std::get<std::string>(dice.value_of("title")) + dice.one_of({" ", " ", "-"});
  }
  typed.resize(typed.size() - dice.below(1 + std::min<std::size_t>(typed.size(), 4)));
  const std::string boost = dice.one_of({"", "1 + ln(1 + bids) / 10", "bids", "100 / (price - 20)", "rating * bids",
                                         "greatest(rating, sqrt(bids)) - 1", "coalesce(rating, 9) / (1 + price)"});
  return fmt::format(R"({{"q":"{}","prefix":true,"boost":"{}","total":"none","limit":{}}})", typed, boost,
                     1 + dice.below(12));
}

// Champions, bitmaps, term vectors, projections and kept counts come only with large segments. Tiny ones have none, and
// are checked above.
TEST_CASE("the shortcuts of a large segment change no answer") {
  for (std::uint32_t seed = 1; seed <= seed_count() / 3; ++seed) {
    Dice dice(seed);
    Rows rows;
    LocalColumns large = market_columns(1, {.background = false});
    LocalColumns tiny = market_columns(1, {.background = false, .max_segment_documents = 128});
    for (const int changes : {9000, 30, 30, 100}) {
      std::vector<Update> updates = churn(rows, dice, changes, 0, 6000);
      std::ranges::move(odd_titles(dice, 6000, 6000 + changes / 10), std::back_inserter(updates));
      large.apply(updates);
      tiny.apply(updates);
      if (changes > 1000) {
        large.settle();
      }
      for (int round = 0; round < 100; ++round) {
        const std::string word = std::get<std::string>(dice.value_of("title"));
        const std::string page = R"(","total":"none","limit":)" + std::to_string(1 + dice.below(30)) + "}";
        const std::string browse = R"({"filter":"seller = ')" + std::get<std::string>(dice.value_of("seller")) +
                                   R"('","sort":")" + dice.one_of({"price:asc", "bids:desc", "ends_at:asc"});
        for (const std::string& body :
             {"{" + random_search(dice).json() + "}", fmt::format(R"({{"q":"{}{})", word, page), browse + page,
              boosted_typing(dice)}) {
          CAPTURE(seed, changes, body);
          REQUIRE(large.search_text(body) == tiny.search_text(body));
        }
      }
    }
  }
}

TEST_CASE("a cursor walks through all hits, whichever layout answers each page") {
  for (std::uint32_t seed = 1; seed <= seed_count(); ++seed) {
    Dice dice(seed);
    const Layouts layouts(dice);
    for (int round = 0; round < 30; ++round) {
      PlainSearch search = random_search(dice);
      search.facets.clear();
      search.limit += 2;
      const std::string members = search.json();
      CAPTURE(seed, members);
      search.offset = 0;
      search.limit = layouts.rows.size();
      REQUIRE(walk_pages(members, [&]() -> const LocalColumns& { return layouts.all[dice.below(4)]; }) ==
              plain_outcome(search, layouts.rows, layouts.scores(search)).hits);
    }
  }
}

TEST_CASE("a cursor neither repeats nor skips an unchanged document while others come and go") {
  const std::string members = GENERATE(as<std::string>(), R"("q":"lamp oak zebra","match":"any")", R"("sort":"price")",
                                       R"("q":"lamp","boost":"1000 + bids * 3 - now() / 2")");
  CAPTURE(members);
  Dice dice(7);
  Rows rows;
  LocalColumns columns = market_columns(3);
  columns.apply(churn(rows, dice, 400, 0, 300));
  const std::string common = members + R"(,"include_expired":true,"fields":[],"limit":)";
  const std::vector<std::string> unchanged = outcome_of(columns.search("{" + common + "1000}")).hits;
  REQUIRE(unchanged.size() > 50);

  bool first_page = true;
  std::vector<std::string> seen = walk_pages(common + "9", [&]() -> const LocalColumns& {
    if (!std::exchange(first_page, false)) {
      columns.apply(churn(rows, dice, 40, 300, 500));
      columns.context.now += std::chrono::seconds(1);
    }
    return columns;
  });
  CHECK(std::erase_if(seen, [](const std::string& id) { return std::stoi(id) >= 300; }) > 0);
  CHECK(seen == unchanged);
}

TEST_CASE("a cursor keeps its spellings when the mistyped word comes to exist") {
  Dice dice(3);
  Rows rows;
  LocalColumns columns = market_columns(1);
  columns.apply(churn(rows, dice, 200, 0, 200));
  const std::vector<std::string> violins = outcome_of(columns.search(R"({"q":"vioiln","limit":1000})")).hits;
  REQUIRE(violins.size() > 5);

  int pages = 0;
  CHECK(violins == walk_pages(R"("q":"vioiln","limit":2)", [&]() -> const LocalColumns& {
          if (++pages == 2) {
            columns.apply({{.key = integer_key(999), .values = {{0, "vioiln"}}}});
          }
          return columns;
        }));
  CHECK(outcome_of(columns.search(R"({"q":"vioiln"})")).hits == std::vector<std::string>{"999"});
}

}  // namespace
}  // namespace freshet::testing

// What is built on plans: highlights, suggestions and similar documents.

#include "searchnode/api/response/highlighter.h"
#include "tests/searchnode/rewrite/shelf.h"
#include "tests/support/catch.h"

namespace freshet::testing {
namespace {

using Suggestions = std::vector<rewrite::Suggestion>;

std::string marked_in(const ShelfOptions& options, const std::string& q, const std::string& title,
                      const api::HighlightStyle& style = {"[", "]"}) {
  const Shelf shelf({title}, options);
  std::string out;
  highlight(shelf.plan({.q = q}), shelf.collection().fields[Shelf::kTitle], title, style, out);
  return out;
}

std::string marked(const std::string& q, const std::string& title, const api::HighlightStyle& style = {"[", "]"}) {
  return marked_in({.synonyms = {{"tv", "television"}}}, q, title, style);
}

TEST_CASE("a highlight covers the original characters") {
  CHECK(marked("strasse cafe", "Straße, Cafe\u0301!") == "[Straße], [Cafe\u0301]!");
  CHECK(marked("wh1000xm4", "Sony WH-1000XM4 4 pack") == "Sony [WH-1000XM4] 4 pack");
  CHECK(marked("tshirt 1/2", "T-Shirts ½ price") == "[T-Shirts] [½] price");
  CHECK(marked("mens usa", "Men’s U.S.A. cap") == "[Men’s] [U.S.A]. cap");
  CHECK(marked("ポケモン", "新品ﾎﾟｹﾓﾝｶｰﾄﾞ") == "新品[ﾎﾟｹﾓﾝ]ｶｰﾄﾞ");
  CHECK(marked("👍", "Good 👍🏽") == "Good [👍🏽]");
  CHECK(marked("2x4", "Stud 2 in. x 4 in.") == "Stud [2] in. [x] [4] in.");
}

TEST_CASE("a highlight shows forms, corrections, synonyms and completions") {
  CHECK(marked("battery camrea tv ru*", "Batteries camera television rug") ==
        "[Batteries] [camera] [television] [rug]");
}

TEST_CASE("a highlight shows codes, quantities, parts of words and other scripts") {
  CHECK(marked("9783161484100 451", "ISBN 978-3-16-148410-0, lot 000451") == "ISBN [978-3-16-148410-0], lot [000451]");
  CHECK(marked("500ml 60 watt", "Lamp 60W, 0.5 l of oil") == "Lamp [60W], [0.5 l] of oil");
  CHECK(marked("knife for mueller", "Knives for Müller") == "[Knives] [for] [Müller]");
  CHECK(marked("りんご 手机", "リンゴと手機") == "[リンゴ]と[手機]");
  CHECK(marked("운ㄷ*", "운동화") == "[운동]화");
  CHECK(marked_in({.language = "de"}, "jacke leder", "Lederjacke, braun") == "[Lederjacke], braun");
  CHECK(marked_in({.infix = true}, "x884", "Lamp LX884213") == "Lamp [LX884213]");
}

TEST_CASE("the highlight of HTML is its visible text, escaped") {
  CHECK(
      marked_in({.html = true}, "creme", "<p class=creme>Cr&egrave;me &amp;<br>&lt;b&gt;</p><script>creme</script>") ==
      "[Crème] &amp; &lt;b&gt;");
}

TEST_CASE("a phrase is highlighted only where it is whole, and an excluded word nowhere") {
  CHECK(marked("\"red shoes\" -laces", "Red laces, red shoes") == "Red laces, [red] [shoes]");
}

TEST_CASE("a highlight is escaped HTML unless the caller escapes it") {
  CHECK(marked("at&t", "<b>AT&T</b> \"'", {}) == "&lt;b&gt;<mark>AT&amp;T</mark>&lt;/b&gt; &quot;&#39;");
  CHECK(marked("amp", "Amp & <cab>", {"[", "]", false}) == "[Amp] & <cab>");
}

TEST_CASE("suggestions are the commonest completions among what the words before them match") {
  const Shelf shelf({"Red shoes", "Red shirt", "Blue shirt\tshirt", "Top\tgreen shirt", "Blue shorts"}, {.columns = 2});
  CHECK(shelf.suggest("SH") == Suggestions{{"shirt", 3}, {"shoes", 1}, {"shorts", 1}});
  CHECK(shelf.suggest("red sh") == Suggestions{{"red shirt", 1}, {"red shoes", 1}});
  CHECK(shelf.suggest("-red sho") == Suggestions{{"-red shorts", 1}});
  CHECK(shelf.suggest("shirt sh").empty());
  CHECK(shelf.suggest("red -sh").empty());
  CHECK(shelf.suggest("").empty());
}

TEST_CASE("a deleted document is not suggested") {
  Shelf shelf({"Red shoes", "Red shirt"});
  shelf.erase(1);
  CHECK(shelf.suggest("sh") == Suggestions{{"shirt", 1}});
}

TEST_CASE("similar documents share rare words") {
  const Shelf shelf({"Vintage Leica rangefinder camera", "Vintage lamp", "Leica rangefinders", "Vintage camera", "Sofa",
                     "Vintage rug"},
                    {.columns = 2});
  CHECK(shelf.like(1) == Ids{3, 4, 2, 6});
  CHECK(shelf.like(5).empty());
}

}  // namespace
}  // namespace freshet::testing

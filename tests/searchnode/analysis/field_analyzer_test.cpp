#include "searchnode/analysis/field_analyzer.h"

#include <rapidcheck.h>

#include <numeric>
#include <set>

#include "searchnode/analysis/html.h"
#include "searchnode/analysis/hunspell.h"
#include "searchnode/analysis/language.h"
#include "tests/support/catch.h"

namespace freshet {
namespace {

rc::Gen<std::string> joined_from(std::vector<std::string> fragments) {
  return rc::gen::map(
      rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(std::move(fragments))),
      [](const std::vector<std::string>& parts) { return std::accumulate(parts.begin(), parts.end(), std::string()); });
}

// Cursors of older nodes, and their plans, name the analyzer's terms.
TEST_CASE("a field has all of the analyzer's tokens, and only overlays beside them") {
  const auto texts = joined_from({"leder", "jacke", "Ü", "0",  "12", "978", ".", ",",  "-",  "/",   " ",
                                  "\"",    "'",     "½", "ml", "in", "㎖",  "+", "갑", "鞋", "\xFF"});
  analysis::Analyzer plain;
  CHECK(rc::check([&] {
    const std::string text = *texts;
    const Field field{.language = *rc::gen::element<std::string>("en", "de", "none"),
                      .infix = *rc::gen::arbitrary<bool>()};
    const std::span<const analysis::Token> tokens = analysis::FieldAnalyzer::of_this_thread().analyze(field, text);
    std::span<const analysis::Token> expected = plain.analyze(text);
    RC_ASSERT(position_count(tokens) == position_count(expected));
    RC_ASSERT(std::ranges::is_sorted(tokens, {}, &analysis::Token::position));
    std::set<std::pair<std::uint32_t, std::string_view>> seen;
    for (const analysis::Token& token : tokens) {
      const bool is_plain = !expected.empty() && token == expected.front();
      if (is_plain) expected = expected.subspan(1);
      RC_ASSERT(is_plain || token.overlay);
      RC_ASSERT(!token.term.empty() && token.term.size() <= analysis::kMaxTermBytes);
      RC_ASSERT(token.begin < token.end && token.end <= text.size());
      RC_ASSERT(seen.emplace(token.position, token.term).second);
    }
    RC_ASSERT(expected.empty());
  }));
}

TEST_CASE("the visible text of HTML is what a browser shows") {
  using analysis::visible_text;
  CHECK(visible_text("<ul><li>Oak</li>\n<li>ta<b>ble</b></ul>") == "Oak table");
  CHECK(visible_text("<b>Oak</b> <i>table</i>") == "Oak table");
  CHECK(visible_text("&lt;p&gt; &#233;&#xE9;&eacute; &amp;amp; AT&T") == "<p> ééé &amp; AT&T");
  CHECK(visible_text("<meta charset=\"iso-8859-1\">Crème") == "Crème");
  CHECK(visible_text("<html><head><title>Shop</title></head><body>One</body></html><p>Two") == "One Two");
  CHECK(visible_text("<script>if (a < b) write('<p>x</p>')</script>Cup<style>a > b {}</style>") == "Cup");
  CHECK(visible_text("a < b and 3<4 <3") == "a < b and 3<4 <3");
  CHECK(visible_text(std::string("a\0b\xFF", 4)) == "a b\uFFFD");
  CHECK(visible_text("").empty());
}

TEST_CASE("endless nesting ends the text, and nothing else") {
  std::string html = "Top";
  for (int depth = 0; depth < 200'000; ++depth) html += "<div></x>";
  CHECK(analysis::visible_text(html + "Bottom") == "Top");
}

TEST_CASE("a dictionary is searched without accents, and heeds flags and conditions") {
  const analysis::Hunspell dictionary("SET ISO8859-2\nFLAG long\nFORBIDDENWORD No\nSFX Pl Y 1\nSFX Pl o a [^l]o\n",
                                      "4\n\xB3\xF3\xBFko/XxPl\nsolo/Pl\nokno/xPlx\nblad/No\n");
  REQUIRE(dictionary.lemmas("lozka").size() == 1);
  CHECK(dictionary.lemmas("lozka").front()->spelling == "łóżko");
  CHECK(dictionary.lemmas("sola").empty());
  CHECK(dictionary.lemmas("okna").empty());
  CHECK_FALSE(dictionary.has("blad"));
}

TEST_CASE("the analysis version covers what a schema uses") {
  const auto version_of = [](const Field& field) { return analysis::analysis_version({{{.fields = {field}}}}); };
  CHECK_THAT(version_of({.language = "de"}), ContainsSubstring(", de "));
  CHECK(version_of({.language = "en"}) != version_of({.language = "en", .html = true}));
  CHECK(version_of({.language = "en"}) == version_of({.weight = 2, .language = "en"}));
}

}  // namespace
}  // namespace freshet

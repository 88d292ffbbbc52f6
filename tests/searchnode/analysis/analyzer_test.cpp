#include "searchnode/analysis/analyzer.h"

#include <rapidcheck.h>
#include <unicode/ustring.h>

#include <set>

#include "tests/support/catch.h"

namespace freshet {
namespace {

/// Positions with spaces between them, and overlays after a bar.
std::string terms_of(std::string_view text) {
  std::string terms;
  for (const analysis::Token& token : analysis::Analyzer::of_this_thread().analyze(text)) {
    terms.append(terms.empty() ? "" : token.overlay ? "|" : " ").append(token.term);
  }
  return terms;
}

bool is_utf8(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, text.data(), static_cast<std::int32_t>(text.size()), &status);
  return status != U_INVALID_CHAR_FOUND;
}

rc::Gen<std::string> text_made_of(std::vector<std::string> fragments) {
  return rc::gen::map(rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(std::move(fragments))),
                      [](const std::vector<std::string>& parts) {
                        std::string text;
                        for (const std::string& part : parts) text += part;
                        return text;
                      });
}

TEST_CASE("letters and digits are separate terms") {
  CHECK(terms_of("Sony WH-1000XM4") == "sony wh 1000 xm 4");
  CHECK(terms_of("16GB, 2x4") == "16 gb 2 x 4");
}

TEST_CASE("a number keeps its value, however it is written") {
  CHECK(terms_of("3.5 3,5 .5 0,125") == "3.5 3.5 0.5 0.125");
  CHECK(terms_of("1,000 12,345.60 v1.2.3") == "1000 12345.60 v 1.2.3");
  CHECK(terms_of("1/2 ½ 1½ 1-1/2 1⁄2") == "1/2 1/2 1 1/2 1 1/2 1/2");
  CHECK(terms_of("34/32 1/2/2003 2,4,6 No.5") == "34 32 1 2 2003 2 4 6 no 5");
  CHECK(terms_of("١٢ १२ m²") == "12 12 m 2");
}

TEST_CASE("signs that belong to a name are kept") {
  CHECK(terms_of("C++ C# C♯ S21+ Disney+") == "c++ c# c# s 21+|21 disney+|disney");
  CHECK(terms_of("salt+pepper #1 wow+++++ +++") == "salt pepper 1 wow");
}

TEST_CASE("a word with an apostrophe is also known by its parts") {
  CHECK(terms_of("Men's men’s l'homme 'quoted'") == "mens|men mens|men lhomme|homme quoted");
}

TEST_CASE("three or more attached words are also known as one") {
  CHECK(terms_of("U.S.A. rock-n-roll t-shirt") == "u|usa s a rock|rocknroll n roll t shirt");
}

TEST_CASE("case, width and the accents that people leave out are folded") {
  CHECK(terms_of("Straße CAFÉ Cafe\u0301 ＳＯＮＹ ﬁne Øl Łódź İzmir") == "strasse cafe cafe sony fine ol lodz izmir");
  CHECK(terms_of("Ёлка Йога ΟΔΌΣ") == "елка йога οδοσ");
  CHECK(terms_of("Lego™ co\u00ADop") == "lego coop");
  CHECK(terms_of("किताब") == "किताब");
}

TEST_CASE("text without spaces gives characters and pairs") {
  CHECK(terms_of("运动鞋 男") == "运|运动 动|动鞋 鞋 男");
  CHECK(terms_of("ﾎﾟｹ") == terms_of("ポケ"));
  CHECK(terms_of("ポケ") != terms_of("ホケ"));
  CHECK(terms_of("iPhone手机15") == "iphone 手|手机 机 15");
}

TEST_CASE("an emoji is a term, whatever its tone or presentation") {
  CHECK(terms_of("🔥sale🔥") == "🔥 sale 🔥");
  CHECK(terms_of("👍🏽 ❤️ 🇩🇪🇫🇷") == "👍 ❤ 🇩🇪 🇫🇷");
}

TEST_CASE("a token points at the characters that it came from") {
  const std::string_view text = "Große ﾎﾟ ½";
  std::vector<std::string_view> originals;
  for (const analysis::Token& token : analysis::Analyzer::of_this_thread().analyze(text)) {
    originals.push_back(text.substr(token.begin, token.end - token.begin));
  }
  CHECK(originals == std::vector<std::string_view>{"Große", "ﾎﾟ", "½"});
}

TEST_CASE("a very long word is cut between characters") {
  std::string word = "z";
  for (std::size_t i = 0; i < analysis::kMaxTermBytes; ++i) word += "ж";
  CHECK(terms_of(word) == word.substr(0, analysis::kMaxTermBytes - 1));
}

TEST_CASE("the short cut for ASCII gives the same tokens as ICU") {
  const auto likely =
      text_made_of({"a", "B", "xy", "0", "1", "25", "000", " ", "-", ".", ",", "/", "'", "`", "+", "#"});
  const auto any = rc::gen::container<std::string>(rc::gen::cast<char>(rc::gen::resize(100, rc::gen::inRange(0, 128))));
  analysis::Analyzer fast;
  analysis::Analyzer plain;
  CHECK(rc::check([&] {
    const std::string text = *rc::gen::oneOf(likely, any);
    RC_ASSERT(std::ranges::equal(fast.analyze(text), plain.analyze_unicode(text)));
  }));
}

TEST_CASE("any bytes give tokens that an index can take") {
  const auto texts =
      text_made_of({"a", "É",      "1",      "½",  " ", "-", "’",  "+", ".",    "鞋",       "ﾎ",
                    "ﾟ", "\u0301", "\u200D", "🔥", "🇩", "ﷺ", "㍿", "น้", "\xFF", "\xE2\x80", std::string(1, '\0')});
  CHECK(rc::check([&] {
    const std::string text = *texts;
    std::set<std::pair<std::uint32_t, std::string_view>> seen;
    std::uint32_t positions = 0;
    for (const analysis::Token& token : analysis::Analyzer::of_this_thread().analyze(text)) {
      if (!token.overlay) ++positions;
      RC_ASSERT(token.position + 1 == positions);
      RC_ASSERT(!token.term.empty() && token.term.size() <= analysis::kMaxTermBytes);
      RC_ASSERT(is_utf8(token.term) && token.term.find('\0') == std::string_view::npos);
      RC_ASSERT(token.begin < token.end && token.end <= text.size());
      RC_ASSERT(seen.emplace(token.position, token.term).second);
    }
  }));
}

}  // namespace
}  // namespace freshet

#include "searchnode/analysis/stemmer.h"

#include "common/runtime/error.h"
#include "searchnode/analysis/analyzer.h"
#include "tests/support/catch.h"

namespace freshet {
namespace {

std::string stem_of(std::string_view language, std::string_view word) {
  return std::string(analysis::Stemmer::of_this_thread(language).stem(
      analysis::Analyzer::of_this_thread().analyze(word).front().term));
}

TEST_CASE("the forms of a word share a stem, although terms have lost their accents") {
  // clang-format off
  const std::vector<std::array<std::string_view, 3>> forms = {
      {"en", "batteries", "battery"}, {"english", "running", "runs"},
      {"de", "Häuser", "Haus"}, {"de", "Müller", "Mueller"}, {"german", "Stühle", "Stuhl"},
      {"fr", "chevaux", "cheval"}, {"fr", "brodées", "brodé"}, {"fr", "cafetières", "cafetière"},
      {"es", "canciones", "canción"}, {"es", "baterías", "batería"}, {"es", "colecciones", "colección"},
      {"pt", "coleções", "coleção"}, {"pt", "botões", "botão"}, {"it", "scarpe", "scarpa"},
      {"nl", "boeken", "boek"}, {"sv", "stolar", "stol"}, {"sv", "böckerna", "böcker"}, {"fi", "pöydät", "pöydän"},
      {"ru", "книги", "книга"}, {"ru", "красный", "красная"}, {"el", "παπούτσια", "παπούτσι"},
      {"tr", "kitapları", "kitap"}, {"tr", "gözlükler", "gözlük"}, {"ar", "الكتاب", "كتاب"},
  };
  // clang-format on
  for (const auto& [language, one, other] : forms) {
    INFO(language << ": " << one << ", " << other);
    CHECK(stem_of(language, one) == stem_of(language, other));
  }
}

TEST_CASE("numbers, names with signs and text of no language are not stemmed") {
  CHECK(stem_of("en", "1000") == "1000");
  CHECK(stem_of("en", "games+") == "games+");
  CHECK(stem_of("none", "shoes") == "shoes");
}

TEST_CASE("an unknown language is refused by name") {
  CHECK_THROWS_AS(analysis::Stemmer("klingon"), UsageError);
  CHECK_THROWS_WITH(analysis::Stemmer("klingon"), ContainsSubstring("\"klingon\""));
}

}  // namespace
}  // namespace freshet

#include "searchnode/analysis/stop_words.h"

#include <unicode/normalizer2.h>

#include <algorithm>
#include <array>

#include "searchnode/analysis/analyzer.h"
#include "searchnode/analysis/utf8.h"

namespace freshet::analysis {
namespace {

struct StopList {
  std::string_view code;
  std::string_view words;  ///< the word for "and" comes first
};

// Snowball's and Lucene's lists do not serve here: they also hold negations, and words such as "down", "can" and "off".
// clang-format off
constexpr auto kStopLists = std::to_array<StopList>({
    {"ar", "و أو في من إلى على عن مع"},
    {"ca", "i o el la els les un una uns unes a al als de del dels en amb per pel"},
    {"cs", "a nebo i do k ke na o od po pro při s se u v ve z ze za"},
    {"da", "og eller en et den det de af fra for i med om på til ved"},
    {"de", "und oder der die das den dem des ein eine einen einem einer eines am an auf aus bei beim für fuer im in ins "
           "mit nach vom von zu zum zur"},
    {"el", "και ή ο η το οι τα του της των τον την ένα μια από για με σε στο στη στην στα"},
    {"en", "and or a an the as at by for from in into of on onto per to with"},
    {"es", "y e o u el la los las lo un una unos unas a al con de del en para por sobre"},
    {"fi", "ja tai sekä"},
    {"fr", "et ou le la les l un une des du de d à au aux avec chez dans en par pour sur"},
    {"he", "ו או את של עם על אל עבור"},
    {"hu", "és vagy a az egy"},
    {"id", "dan atau dari dengan di ke pada untuk yang"},
    {"it", "e ed o il lo la i gli le l un una a ad al allo alla ai agli alle con col da dal dalla di d del dello della "
           "dei degli delle in nel nella per su sul sulla"},
    {"nl", "en of de het een aan bij in met naar om op te uit van voor"},
    {"no", "og eller en ei et den det de av fra for i med om på til ved"},
    {"pl", "i oraz lub albo dla do na o od po przy w we z ze"},
    {"pt", "e ou o a os as um uma uns umas à ao aos com da das de do dos em na nas no nos para pela pelo por"},
    {"ro", "și sau un o cu de din în la pe pentru"},
    {"ru", "и или в во для до из к ко на о об от по при с со у"},
    {"sr", "i ili u na od do iz sa s za и или у на од до из са с за"},
    {"sv", "och eller en ett den det de av från för i med om på till vid"},
    {"tr", "ve veya bir ile için"},
    {"uk", "і й та або в у для до з зі із на о від по при"},
});

constexpr auto kEnglishFunctionWords = std::to_array<std::string_view>({
    "i", "me", "my", "you", "your", "he", "him", "his", "she", "her", "it", "its", "we", "us", "our", "they", "them",
    "their", "this", "that", "these", "those", "who", "whom", "what", "which", "when", "where", "why", "how", "am", "is",
    "are", "was", "were", "be", "been", "do", "does", "did", "has", "have", "had", "not", "no", "but", "if", "so"});

constexpr auto kLetterTakers = std::to_array<std::string_view>({
    "vitamin", "witamin", "витамин", "вітамін", "typ", "tip", "тип", "clas", "klas", "класс", "seri", "size", "talla",
    "taill", "tagli", "grade", "model", "grup", "group", "form"});
// clang-format on

std::string lower_case(std::string_view word) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* folding = icu::Normalizer2::getNFKCCasefoldInstance(status);
  std::string folded;
  return folding->normalize(icu::UnicodeString::fromUTF8(word), status).toUTF8String(folded);
}

}  // namespace

StopWords::StopWords(std::string_view code) : english_(code == "en") {
  const auto* list = std::ranges::find(kStopLists, code, &StopList::code);
  if (list == kStopLists.end()) return;
  Analyzer analyzer;
  for (const Token& token : analyzer.analyze(list->words)) {
    spellings_[terms_.emplace_back(token.term)] += lower_case(list->words.substr(token.begin, token.end - token.begin));
    spellings_[token.term] += ' ';
  }
}

bool StopWords::has(std::string_view term, std::string_view typed) const {
  const auto found = spellings_.find(term);
  if (found == spellings_.end()) return false;
  if (is_ascii(typed)) return true;
  const std::string spelling = lower_case(typed);
  return spelling == term || found->second.find(spelling + ' ') != std::string::npos;
}

bool StopWords::is_function_word(std::string_view term) const {
  return english_ && std::ranges::find(kEnglishFunctionWords, term) != kEnglishFunctionWords.end();
}

bool takes_a_letter(std::string_view term) {
  constexpr std::size_t kLongestEnding = 2;
  return std::ranges::any_of(kLetterTakers, [&](std::string_view stem) {
    return term.starts_with(stem) && term.size() <= stem.size() + kLongestEnding;
  });
}

}  // namespace freshet::analysis

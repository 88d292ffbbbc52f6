#include "searchnode/analysis/inflections.h"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/split.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <span>

#include "searchnode/analysis/exceptions.txt.h"
#include "searchnode/analysis/singulars.txt.h"
#include "searchnode/analysis/utf8.h"

namespace freshet::analysis {
namespace {

/// What the rest of the word must end in.
enum class After : std::uint8_t { any, vowel, consonant };

struct Inflection {
  std::string_view code;
  std::string_view plain;
  std::string_view inflected;
  After after = After::any;
};

// clang-format off
/// Endings, without their accents.
constexpr auto kInflections = std::to_array<Inflection>({
    {"ca", "", "s"}, {"ca", "a", "es"}, {"ca", "ca", "ques"}, {"ca", "ga", "gues"}, {"ca", "", "ns", After::vowel},
    {"ca", "s", "sos"},
    {"da", "el", "ler"}, {"da", "er", "re"},
    {"de", "", "s", After::vowel}, {"de", "in", "innen"}, {"de", "ium", "ien"}, {"de", "eum", "een"}, {"de", "us", "usse"},
    {"es", "", "s"}, {"es", "", "es", After::consonant}, {"es", "z", "ces"}, {"es", "i", "ies"}, {"es", "u", "ues"},
    {"fr", "", "s"}, {"fr", "u", "ux"}, {"fr", "al", "aux"}, {"fr", "ail", "aux"}, {"fr", "oeil", "yeux"},
    {"fr", "ciel", "cieux"},
    {"it", "o", "i"}, {"it", "e", "i"}, {"it", "a", "e"}, {"it", "io", "i"}, {"it", "co", "chi"}, {"it", "go", "ghi"},
    {"it", "ca", "che"}, {"it", "ga", "ghe"}, {"it", "cia", "ce"}, {"it", "gia", "ge"}, {"it", "uomo", "uomini"},
    {"it", "uovo", "uova"},
    {"nl", "", "s"}, {"nl", "f", "ven"}, {"nl", "s", "zen"}, {"nl", "aas", "azen"}, {"nl", "oos", "ozen"},
    {"nl", "aaf", "aven"}, {"nl", "eef", "even"}, {"nl", "oof", "oven"}, {"nl", "s", "ssen"}, {"nl", "l", "llen"},
    {"nl", "m", "mmen"}, {"nl", "n", "nnen"}, {"nl", "p", "ppen"}, {"nl", "d", "deren"},
    {"no", "el", "ler"}, {"no", "kkel", "kler"}, {"no", "er", "re"},
    {"pt", "", "s"}, {"pt", "r", "res"}, {"pt", "z", "zes"}, {"pt", "s", "ses"}, {"pt", "ao", "oes"}, {"pt", "ao", "aes"},
    {"pt", "l", "is", After::vowel}, {"pt", "il", "is"}, {"pt", "il", "eis"}, {"pt", "m", "ns"},
    {"ro", "", "i", After::consonant}, {"ro", "", "e", After::consonant}, {"ro", "", "uri"}, {"ro", "a", "e"},
    {"ro", "a", "i"}, {"ro", "e", "i"}, {"ro", "ie", "ii"},
    {"sv", "el", "lar"}, {"sv", "er", "rar"}, {"sv", "", "r", After::vowel},
    // The plural, and the possessive that ends most names of goods, before which a last consonant softens.
    {"tr", "", "ler"}, {"tr", "", "lar"}, {"tr", "", "leri"}, {"tr", "", "lari"},
    {"tr", "", "i", After::consonant}, {"tr", "", "u", After::consonant},
    {"tr", "", "si", After::vowel}, {"tr", "", "su", After::vowel}, {"tr", "su", "suyu"},
    {"tr", "p", "bi"}, {"tr", "p", "bu"}, {"tr", "t", "di"}, {"tr", "t", "du"}, {"tr", "k", "gi"}, {"tr", "k", "gu"},
});

/// The irregular plurals that are taken from WordNet. Its others, such as `cola` for `colon`, mislead more than they help.
constexpr auto kEnglishPlurals = std::to_array<std::array<std::string_view, 2>>({
    {"f", "ves"}, {"fe", "ves"}, {"ouse", "ice"}, {"oot", "eet"}, {"ooth", "eeth"}, {"oose", "eese"}, {"man", "men"},
    {"child", "children"}, {"ox", "oxen"}, {"us", "i"}, {"a", "ae"}, {"ex", "ices"}, {"ix", "ices"}, {"o", "oes"},
    {"eau", "eaux"}, {"z", "zzes"}, {"s", "sses"}, {"sis", "ses"}, {"rion", "ria"}, {"rium", "ria"}});
/// And those that it lacks.
constexpr auto kEnglishSuppletives = std::to_array<std::array<std::string_view, 2>>({{"person", "people"}, {"die", "dice"}});

/// The article, "and", and three prepositions. The stemmer cannot drop them where that gives another word too.
constexpr auto kHebrewPrefixes = std::to_array<std::string_view>({"ה", "ו", "ב", "ל", "מ"});
// clang-format on

constexpr std::size_t kShortestSingular = 3;
constexpr std::string_view kVowels = "aeiou";

using FormsByTerm = boost::unordered_flat_map<std::string, std::vector<std::string>, std::hash<std::string>>;

std::vector<std::string> split_at(std::string_view text, char separator) {
  std::vector<std::string> parts;
  boost::split(parts, text, [&](char c) { return c == separator; });
  return parts;
}

FormsByTerm english_nouns() {
  FormsByTerm forms;
  const auto add = [&](const std::string& singular, const std::string& plural) {
    forms[singular].push_back(plural);
    forms[plural].push_back(singular);
  };
  for (const std::string& line : split_at(embedded::exceptions_txt, '\n')) {
    const std::vector<std::string> words = split_at(line, ' ');
    for (const std::string& singular : std::span(words).subspan(1)) {
      const auto fits = [&](const std::array<std::string_view, 2>& endings) {
        return singular.ends_with(endings[0]) &&
               words[0] == singular.substr(0, singular.size() - endings[0].size()).append(endings[1]);
      };
      if (std::ranges::any_of(kEnglishPlurals, fits)) add(singular, words[0]);
    }
  }
  // Nouns such as `woman`, and those such as `lens`, whose s the stemmer takes for a plural.
  for (const std::string& noun : split_at(embedded::singulars_txt, '\n')) {
    if (noun.ends_with("man")) add(noun, noun.substr(0, noun.size() - 2) + "en");
    if (noun.ends_with('s')) add(noun, noun + "es");
  }
  for (const auto& [singular, plural] : kEnglishSuppletives) add(std::string(singular), std::string(plural));
  return forms;
}

/// A Turkish `u` follows `o` and `u`, and `i` the other vowels. Folding has hidden the rest of the harmony.
bool is_harmonious(std::string_view rest, std::string_view ending) {
  const std::size_t last = rest.find_last_of(kVowels);
  if (last == std::string_view::npos || ending.starts_with('l')) return true;
  return (rest[last] == 'o' || rest[last] == 'u') == ending.ends_with('u');
}

bool applies(const Inflection& inflection, std::string_view rest) {
  if (rest.empty()) return inflection.plain.size() >= kShortestSingular;
  const bool after_vowel = kVowels.find(rest.back()) != std::string_view::npos;
  if (inflection.after != After::any && after_vowel != (inflection.after == After::vowel)) return false;
  return rest.size() + inflection.plain.size() >= kShortestSingular &&
         (inflection.code != "tr" || is_harmonious(rest, inflection.inflected));
}

void add_replaced(std::string_view code, std::string_view term, std::string_view Inflection::* from,
                  std::string_view Inflection::* to, std::vector<std::string>& forms) {
  for (const Inflection& inflection : std::ranges::equal_range(kInflections, code, {}, &Inflection::code)) {
    if (!term.ends_with(inflection.*from)) continue;
    const std::string_view rest = term.substr(0, term.size() - (inflection.*from).size());
    if (applies(inflection, rest)) forms.push_back(std::string(rest).append(inflection.*to));
  }
}

}  // namespace

void add_inflections(std::string_view code, std::string_view term, std::vector<std::string>& forms) {
  if (code == "en") {
    static const FormsByTerm kNouns = english_nouns();
    const auto found = kNouns.find(std::string(term));
    if (found != kNouns.end()) forms.insert(forms.end(), found->second.begin(), found->second.end());
  } else if (code == "he") {
    if (count_letters(term) < kShortestSingular || is_ascii(term)) return;
    for (const std::string_view prefix : kHebrewPrefixes) forms.push_back(std::string(prefix).append(term));
  } else {
    std::vector<std::string> plain;
    add_replaced(code, term, &Inflection::inflected, &Inflection::plain, plain);
    forms.insert(forms.end(), plain.begin(), plain.end());
    add_replaced(code, term, &Inflection::plain, &Inflection::inflected, forms);
    // Only Turkish has several such forms of one word.
    for (const std::string& word : plain) {
      if (code == "tr") add_replaced(code, word, &Inflection::plain, &Inflection::inflected, forms);
    }
  }
}

std::uint32_t english_nouns_checksum() {
  const std::uint32_t exceptions = XXH32(embedded::exceptions_txt.data(), embedded::exceptions_txt.size(), 0);
  return XXH32(embedded::singulars_txt.data(), embedded::singulars_txt.size(), exceptions);
}

}  // namespace freshet::analysis

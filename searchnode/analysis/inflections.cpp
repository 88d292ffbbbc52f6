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
    {"ca", "s", "sos"}, {"ca", "ja", "ges"},
    {"cs", "y", "a"}, {"cs", "y", "e"}, {"cs", "ek", "ky"}, {"cs", "ek", "ku"}, {"cs", "ec", "ce"}, {"cs", "uz", "oze"},
    {"da", "el", "ler"}, {"da", "er", "re"},
    {"de", "", "s", After::vowel}, {"de", "in", "innen", After::consonant}, {"de", "ium", "ien"}, {"de", "eum", "een"}, {"de", "us", "usse"},
    {"de", "el", "eln"}, {"de", "y", "ys"}, {"de", "op", "ops"}, {"de", "al", "alien"}, {"de", "ei", "eier"},
    {"el", "ο", "α"}, {"el", "ι", "ια"}, {"el", "ι", "για"},
    {"es", "", "s"}, {"es", "", "es", After::consonant}, {"es", "z", "ces"}, {"es", "i", "ies"}, {"es", "u", "ues"},
    // The plural, before which a last consonant weakens.
    {"fi", "kka", "kat"}, {"fi", "kki", "kit"}, {"fi", "kko", "kot"}, {"fi", "kku", "kut"}, {"fi", "ppu", "put"},
    {"fi", "tti", "tit"}, {"fi", "tto", "tot"}, {"fi", "nka", "ngat"}, {"fi", "ta", "dat"}, {"fi", "in", "imet"},
    {"fi", "si", "set"}, {"fi", "nen", "set"},
    {"fr", "", "s"}, {"fr", "u", "ux"}, {"fr", "al", "aux"}, {"fr", "ail", "aux"}, {"fr", "oeil", "yeux"},
    {"fr", "ciel", "cieux"},
    {"hu", "a", "ak"}, {"hu", "e", "ek"}, {"hu", "", "ok", After::consonant}, {"hu", "", "ek", After::consonant},
    {"it", "o", "i"}, {"it", "e", "i"}, {"it", "a", "e"}, {"it", "io", "i"}, {"it", "co", "chi"}, {"it", "go", "ghi"},
    {"it", "ca", "che"}, {"it", "ga", "ghe"}, {"it", "cia", "ce"}, {"it", "gia", "ge"}, {"it", "uomo", "uomini"},
    {"it", "uovo", "uova"}, {"it", "a", "i"},
    {"nl", "", "s"}, {"nl", "f", "ven"}, {"nl", "s", "zen"}, {"nl", "aas", "azen"}, {"nl", "oos", "ozen"},
    {"nl", "aaf", "aven"}, {"nl", "eef", "even"}, {"nl", "oof", "oven"}, {"nl", "s", "ssen"}, {"nl", "l", "llen"},
    {"nl", "m", "mmen"}, {"nl", "n", "nnen"}, {"nl", "p", "ppen"}, {"nl", "d", "deren"}, {"nl", "g", "ggen"},
    {"nl", "s", "sen"}, {"nl", "ei", "eieren"},
    {"no", "el", "ler"}, {"no", "kkel", "kler"}, {"no", "er", "re"}, {"no", "er", "ere"},
    {"pt", "", "s"}, {"pt", "r", "res"}, {"pt", "z", "zes"}, {"pt", "s", "ses"}, {"pt", "ao", "oes"}, {"pt", "ao", "aes"},
    {"pt", "l", "is", After::vowel}, {"pt", "il", "is"}, {"pt", "il", "eis"}, {"pt", "m", "ns"},
    {"ro", "", "i", After::consonant}, {"ro", "", "e", After::consonant}, {"ro", "", "uri"}, {"ro", "a", "e"},
    {"ro", "a", "i"}, {"ro", "e", "i"}, {"ro", "ie", "ii"}, {"ro", "u", "uri"}, {"ro", "l", "i", After::vowel},
    {"ro", "oare", "ori"}, {"ro", "asa", "ese"}, {"ro", "ata", "ete"}, {"ro", "eaca", "eci"}, {"ro", "eanta", "enti"},
    // A vowel that only some forms have.
    {"ru", "ок", "ки"}, {"ru", "ок", "ка"}, {"ru", "ек", "ки"}, {"ru", "ек", "ка"}, {"ru", "ол", "лы"}, {"ru", "ел", "лы"},
    {"ru", "ень", "ни"}, {"ru", "ер", "ры"}, {"ru", "ец", "цы"}, {"ru", "ть", "ти"},
    {"sv", "el", "lar"}, {"sv", "el", "ler"}, {"sv", "er", "rar"}, {"sv", "", "r", After::vowel},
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
/// The article, alone and after "and", "with" and "for". The stemmer keeps it on short words, and cuts others unevenly.
constexpr auto kArabicArticles = std::to_array<std::string_view>({"ال", "وال", "بال", "لل"});
// clang-format on

constexpr std::size_t kShortestSingular = 3;
/// So much of an irregular noun must end a longer one: `head|scarf`.
constexpr std::size_t kShortestLastNoun = 4;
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
  // Nouns such as `woman`; those such as `lens`, whose s the stemmer takes for a plural; and those such as `tv` and
  // `menu`, after which it takes none for one. `gps` is a noun of its own.
  const std::vector<std::string> nouns = split_at(embedded::singulars_txt, '\n');
  for (const std::string& noun : nouns) {
    if (noun.ends_with("man")) {
      add(noun, noun.substr(0, noun.size() - 2) + "en");
    } else if (noun.ends_with('s')) {
      add(noun, noun + "es");
    } else if (!std::ranges::binary_search(nouns, noun + 's')) {
      add(noun, noun + 's');
    }
  }
  for (const auto& [singular, plural] : kEnglishSuppletives) add(std::string(singular), std::string(plural));
  return forms;
}

void add_english_forms(std::string_view term, std::vector<std::string>& forms) {
  static const FormsByTerm kNouns = english_nouns();
  if (const auto found = kNouns.find(std::string(term)); found != kNouns.end()) {
    forms.insert(forms.end(), found->second.begin(), found->second.end());
    return;
  }
  if (!term.ends_with('f') && !term.ends_with("fe") && !term.ends_with("ves")) return;
  for (std::size_t cut = kShortestSingular; cut + kShortestLastNoun <= term.size(); ++cut) {
    const auto found = kNouns.find(std::string(term.substr(cut)));
    if (found == kNouns.end()) continue;
    for (const std::string& form : found->second) forms.push_back(std::string(term.substr(0, cut)).append(form));
    return;
  }
}

/// With each article and without, in the singular and the plural of the feminine.
void add_arabic_forms(std::string_view term, std::vector<std::string>& forms) {
  constexpr std::string_view kSingular = "ة";
  constexpr std::string_view kPlural = "ات";
  if (is_ascii(term)) return;
  // What looks like an article may be a part of the word.
  std::vector<std::string> words{std::string(term)};
  for (const std::string_view article : kArabicArticles) {
    if (term.starts_with(article) && count_letters(term.substr(article.size())) > 1) {
      words.emplace_back(term.substr(article.size()));
    }
  }
  for (const auto& [from, to] : {std::pair(kSingular, kPlural), std::pair(kPlural, kSingular)}) {
    if (term.ends_with(from) && count_letters(words.back()) >= kShortestSingular + count_letters(from)) {
      words.push_back(words.back().substr(0, words.back().size() - from.size()).append(to));
    }
  }
  for (const std::string& word : words) {
    forms.push_back(word);
    for (const std::string_view article : kArabicArticles) forms.push_back(std::string(article).append(word));
    // Three lams in a row are written as two.
    if (word.starts_with("ل")) forms.push_back("ل" + word);
  }
}

/// A Turkish `u` follows `o` and `u`, and `i` the other vowels. Folding has hidden the rest of the harmony.
bool is_harmonious(std::string_view rest, std::string_view ending) {
  const std::size_t last = rest.find_last_of(kVowels);
  if (last == std::string_view::npos || ending.starts_with('l')) return true;
  return (rest[last] == 'o' || rest[last] == 'u') == ending.ends_with('u');
}

bool applies(const Inflection& inflection, std::string_view rest) {
  if (rest.empty()) {
    return inflection.after == After::any && (inflection.plain.size() >= kShortestSingular ||
                                              (inflection.plain.size() > 1 && inflection.inflected.size() > 3));
  }
  const bool after_vowel = kVowels.find(rest.back()) != std::string_view::npos;
  if (inflection.after != After::any && after_vowel != (inflection.after == After::vowel)) return false;
  // Portuguese has nouns of two letters: `pé`, `lã`.
  const std::size_t shortest = inflection.code == "pt" && inflection.inflected == "s" ? 2 : kShortestSingular;
  return rest.size() + inflection.plain.size() >= shortest &&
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
    add_english_forms(term, forms);
  } else if (code == "ar") {
    add_arabic_forms(term, forms);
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

#include "searchnode/analysis/scripts.h"

#include <unicode/translit.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <map>
#include <memory>

#include "common/runtime/error.h"
#include "searchnode/analysis/utf8.h"

namespace freshet::analysis {
namespace {

constexpr char32_t kFirstHan = 0x4E00;
constexpr char32_t kLastHan = 0x9FFF;
constexpr char32_t kKanaDistance = U'ア' - U'あ';

// clang-format off
constexpr auto kUmlauts = std::to_array<std::array<std::string_view, 2>>({
    {"ä", "ae"}, {"ö", "oe"}, {"ü", "ue"}, {"Ä", "ae"}, {"Ö", "oe"}, {"Ü", "ue"}, {"\u0308", "e"},
    {"å", "aa"}, {"Å", "aa"}, {"ø", "oe"}, {"Ø", "oe"}});

// The parts of a Korean syllable in Unicode's order, by the Latin letters on their keys.
constexpr std::string_view kInitialKeys = "rRseEfaqQtTdwWczxvg";
constexpr auto kVowelKeys = std::to_array<std::string_view>({
    "k", "o", "i", "O", "j", "p", "u", "P", "h", "hk", "ho", "hl", "y", "n", "nj", "np", "nl", "b", "m", "ml", "l"});
constexpr auto kFinalKeys = std::to_array<std::string_view>({
    "", "r", "R", "rt", "s", "sw", "sg", "e", "f", "fr", "fa", "fq", "ft", "fx", "fv", "fg", "a", "q", "qt", "t", "T", "d",
    "w", "c", "z", "x", "v", "g"});
// clang-format on
constexpr char32_t kFirstInitial = 0x1100;
constexpr char32_t kFirstSyllable = U'가';
constexpr char32_t kLastSyllable = U'힣';

/// Each simplified character with its traditional ones, and the other way round, by ICU's transliterators.
std::map<char32_t, std::u32string> han_variants() {
  std::map<char32_t, std::u32string> variants;
  const auto add = [&](char32_t from, char32_t to) {
    if (variants[from].find(to) == std::u32string::npos) variants[from] += to;
  };
  for (const UTransDirection direction : {UTRANS_FORWARD, UTRANS_REVERSE}) {
    UErrorCode status = U_ZERO_ERROR;
    const std::unique_ptr<icu::Transliterator> convert(
        icu::Transliterator::createInstance("Simplified-Traditional", direction, status));
    invariant(U_SUCCESS(status), "ICU has its transliterators");
    for (char32_t letter = kFirstHan; letter <= kLastHan; ++letter) {
      icu::UnicodeString text(static_cast<UChar32>(letter));
      convert->transliterate(text);
      if (const auto other = static_cast<char32_t>(text.char32At(0)); other != letter) {
        add(letter, other);
        add(other, letter);
      }
    }
  }
  return variants;
}

/// The character itself comes first.
std::u32string variants_of(char32_t letter) {
  if (letter >= U'ぁ' && letter <= U'ゖ') return {letter, letter + kKanaDistance};
  if (letter >= U'ァ' && letter <= U'ヶ') return {letter, letter - kKanaDistance};
  if (letter < kFirstHan || letter > kLastHan) return {letter};
  static const std::map<char32_t, std::u32string> kHan = han_variants();
  const auto found = kHan.find(letter);
  return letter + (found == kHan.end() ? U"" : found->second);
}

void add_character_variants(const std::u32string& letters, std::vector<std::string>& variants) {
  const std::u32string seconds = letters.size() == 2 ? variants_of(letters[1]) : std::u32string(1, U'\0');
  for (const char32_t first : variants_of(letters[0])) {
    for (const char32_t second : seconds) {
      if (first == letters[0] && second == seconds[0]) continue;
      variants.push_back(utf8_of(first) + (second == U'\0' ? "" : utf8_of(second)));
    }
  }
}

/// A word is typed on one keyboard, so a letter has one form throughout. The last letter has more.
void add_arabic_variants(std::string_view term, const std::u32string& letters, std::vector<std::string>& variants) {
  constexpr std::u32string_view kKafs = U"\u0643\u06A9";
  constexpr std::u32string_view kYehs = U"\u064A\u06CC\u0649";
  constexpr std::u32string_view kHehs = U"\u0647\u0629\u06D5";
  const auto among = [](std::u32string_view forms, char32_t letter) { return forms.find(letter) != forms.npos; };
  const char32_t last = letters.back();
  const std::u32string_view endings = among(kYehs, last)   ? kYehs
                                      : among(kHehs, last) ? kHehs
                                      : among(kKafs, last) ? kKafs
                                                           : std::u32string_view(&last, 1);
  for (const char32_t kaf : kKafs) {
    for (const char32_t yeh : kYehs.substr(0, 2)) {
      std::string start;
      for (const char32_t letter : std::u32string_view(letters).substr(0, letters.size() - 1)) {
        start += utf8_of(among(kKafs, letter) ? kaf : among(kYehs, letter) ? yeh : letter);
      }
      for (const char32_t ending : endings) {
        std::string variant = start + utf8_of(ending);
        if (variant != term && std::ranges::count(variants, variant) == 0) variants.push_back(std::move(variant));
      }
    }
  }
}

/// 0 unless the term is one code point.
char32_t only_letter(std::string_view term) {
  std::size_t end = 0;
  const char32_t letter = next_letter(term, end);
  return end == term.size() ? letter : 0;
}

}  // namespace

void add_script_variants(std::string_view term, std::vector<std::string>& variants) {
  constexpr unsigned char kFirstArabicByte = 0xD8;
  if (static_cast<unsigned char>(term.front()) < kFirstArabicByte) return;
  const std::u32string letters = letters_of(term);
  if (letters.front() <= U'\u06FF') {
    add_arabic_variants(term, letters, variants);
  } else if (letters.size() <= 2) {
    add_character_variants(letters, variants);
  }
}

std::string with_umlauts_spelled_out(std::string_view written) {
  // The first bytes of those letters in UTF-8.
  if (written.find_first_of("\xC3\xCC") == std::string_view::npos) return {};
  std::string spelled(written);
  for (const auto& [letter, letters] : kUmlauts) boost::replace_all(spelled, letter, letters);
  return spelled == written ? "" : spelled;
}

std::string with_half_spaces_widened(std::string_view written) {
  constexpr std::string_view kHalfSpace = "\u200C";
  if (written.find(kHalfSpace) == std::string_view::npos) return {};
  return boost::replace_all_copy(std::string(written), kHalfSpace, " ");
}

std::string keystrokes_of(std::string_view character) {
  const char32_t letter = only_letter(character);
  if (letter >= kFirstInitial && letter < kFirstInitial + kInitialKeys.size()) {
    return {kInitialKeys[letter - kFirstInitial]};
  }
  if (letter < kFirstSyllable || letter > kLastSyllable) return {};
  const std::size_t open = (letter - kFirstSyllable) / kFinalKeys.size();
  return std::string{kInitialKeys[open / kVowelKeys.size()]}
      .append(kVowelKeys[open % kVowelKeys.size()])
      .append(kFinalKeys[(letter - kFirstSyllable) % kFinalKeys.size()]);
}

std::string without_last_consonant(std::string_view character) {
  const char32_t letter = only_letter(character);
  if (letter < kFirstSyllable || letter > kLastSyllable) return {};
  const std::size_t closing = (letter - kFirstSyllable) % kFinalKeys.size();
  if (closing == 0) return {};
  const std::string_view keys = kFinalKeys[closing];
  const std::size_t left = std::ranges::find(kFinalKeys, keys.substr(0, keys.size() - 1)) - kFinalKeys.begin();
  return utf8_of(static_cast<char32_t>(letter - closing + left));
}

}  // namespace freshet::analysis

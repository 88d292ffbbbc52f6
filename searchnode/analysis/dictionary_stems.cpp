#include "searchnode/analysis/dictionary_stems.h"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <span>
#include <tuple>

#include "searchnode/analysis/utf8.h"

namespace freshet::analysis {
namespace {

constexpr std::size_t kShortestStem = 3;

// clang-format off
constexpr auto kSlavicVowels = std::to_array<std::string_view>({
    "a", "e", "i", "o", "u", "y", "а", "е", "є", "и", "і", "ї", "й", "о", "у", "ь", "ю", "я"});
/// For words whose forms the dictionary does not give.
constexpr auto kSlavicCases = std::to_array<std::string_view>({
    "ach", "ech", "ich", "ych", "ami", "emi", "ymi", "ego", "eho", "em", "om", "ow", "um",
    "ами", "ями", "ого", "ах", "ях", "их", "ів", "ом"});
constexpr auto kHebrewEndings = std::to_array<std::string_view>({"יים", "יות", "ים", "ות", "ית", "יה", "ה", "ת", "י"});
constexpr auto kHebrewFinals = std::to_array<std::array<std::string_view, 2>>({
    {"ך", "כ"}, {"ם", "מ"}, {"ן", "נ"}, {"ף", "פ"}, {"ץ", "צ"}});
// clang-format on

bool drop_ending(std::string& word, std::span<const std::string_view> endings, std::size_t shortest = kShortestStem) {
  const auto found = std::ranges::find_if(endings, [&](std::string_view ending) {
    return word.ends_with(ending) && count_letters(word) >= shortest + count_letters(ending);
  });
  if (found != endings.end()) word.resize(word.size() - found->size());
  return found != endings.end();
}

/// As in Czech `stůl`, whose other forms have an o: `stoly`.
bool ends_in_ring(const Hunspell::Entry& entry) {
  const std::size_t ring = entry.spelling.rfind("ů");
  return ring != std::string_view::npos && count_letters(entry.spelling.substr(ring)) == 2;
}

/// An entry without flags is a lone form. Of the others, the one that is most like the term is the likeliest.
const Hunspell::Entry* likeliest_lemma(const Hunspell& dictionary, std::string_view term) {
  const auto rank = [&](const Hunspell::Entry* entry) {
    const std::ptrdiff_t shared = std::ranges::mismatch(term, entry->term).in1 - term.begin();
    return std::tuple(entry->flags.empty() && !ends_in_ring(*entry), entry->capitalized, -shared, entry->term.size(),
                      entry->spelling);
  };
  const Hunspell::Entries lemmas = dictionary.lemmas(term);
  const auto best = std::ranges::min_element(lemmas, {}, rank);
  return best == lemmas.end() ? nullptr : *best;
}

}  // namespace

std::string slavic_stem(const Hunspell& dictionary, std::string_view term) {
  const Hunspell::Entry* lemma = likeliest_lemma(dictionary, term);
  std::string stem(lemma != nullptr ? lemma->term : term);
  if (lemma != nullptr && ends_in_ring(*lemma)) stem[stem.size() - 2] = 'o';
  if (lemma == nullptr || lemma->flags.empty()) drop_ending(stem, kSlavicCases);
  while (drop_ending(stem, kSlavicVowels)) {
  }
  return stem;
}

std::string hebrew_stem(const Hunspell& dictionary, std::string_view term) {
  const std::string_view rest = dictionary.has(term) ? "" : dictionary.without_prefix(term);
  std::string stem(rest.empty() ? term : rest);
  if (!drop_ending(stem, kHebrewEndings)) drop_ending(stem, std::array{std::string_view("ים")}, 2);
  for (const auto& [last, inner] : kHebrewFinals) boost::replace_all(stem, last, inner);
  return stem;
}

}  // namespace freshet::analysis

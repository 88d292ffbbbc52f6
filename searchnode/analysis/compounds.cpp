#include "searchnode/analysis/compounds.h"

#include <algorithm>
#include <array>

#include "searchnode/analysis/utf8.h"

namespace freshet::analysis {
namespace {

constexpr std::size_t kShortestCompound = 5;
constexpr std::size_t kLongestCompound = 48;
constexpr std::size_t kShortestPart = 3;
/// Shorter parts are in many words by chance.
constexpr std::size_t kTellingPart = 4;
constexpr std::size_t kNoParts = kLongestCompound;
/// What may link a modifier to the next part, as in `arbeit-s-hose`.
constexpr auto kLinks = std::to_array<std::string_view>({"s", "e", "n", "en", "es"});

/// Debian has no Hunspell dictionary of Finnish. But its words end in few letters and begin with at most one
/// consonant, which leaves few places. A cut at a wrong one gives a head that is no word, and that nobody asks for.
std::vector<std::size_t> finnish_cuts(std::string_view term) {
  const auto among = [](std::string_view letters, char letter) { return letters.find(letter) != letters.npos; };
  constexpr std::string_view kVowels = "aeiouy";
  std::vector<std::size_t> cuts;
  for (std::size_t cut = kShortestPart; cut + kTellingPart <= term.size(); ++cut) {
    const bool ends_word =
        among(kVowels, term[cut - 1]) || (among("ns", term[cut - 1]) && among(kVowels, term[cut - 2]));
    const bool begins_word = among(kVowels, term[cut]) || among(kVowels, term[cut + 1]);
    if (ends_word && begins_word) cuts.push_back(cut);
  }
  return cuts;
}

class CompoundSplitter {
 public:
  explicit CompoundSplitter(const Language& language) : language_(language), dictionary_(*language.compounds()) {}

  void add_cuts(std::string_view term, std::size_t offset, std::vector<std::size_t>& cuts) const {
    if (term.size() < kShortestCompound) return;
    const Hunspell::Entries whole = words(term);
    const std::vector<std::size_t> found = whole.empty() ? cuts_of_new_word(term) : cuts_of_listed_word(term, whole);
    for (const std::size_t cut : found) cuts.push_back(offset + cut);
    // The head may be a listed compound itself, as in `winter|hand|schuhe`.
    if (!found.empty()) add_cuts(term.substr(found.back()), offset + found.back(), cuts);
  }

 private:
  /// Abbreviations aside.
  Hunspell::Entries entries(std::string_view part) const {
    Hunspell::Entries found = dictionary_.lemmas(part);
    const auto is_abbreviation = [](const Hunspell::Entry* entry) {
      return std::ranges::any_of(entry->spelling.substr(1), [](char c) { return c >= 'A' && c <= 'Z'; });
    };
    found.erase(std::remove_if(found.begin(), found.end(), is_abbreviation), found.end());
    return found;
  }

  /// The entries by which `part` is a word of its own.
  Hunspell::Entries words(std::string_view part) const {
    Hunspell::Entries found = entries(part);
    const auto is_bound = [&](const Hunspell::Entry* entry) { return dictionary_.is_bound(*entry); };
    found.erase(std::remove_if(found.begin(), found.end(), is_bound), found.end());
    return found;
  }

  bool is_name(const Hunspell::Entry& entry) const { return entry.capitalized && !language_.capitalizes_nouns(); }

  Hunspell::Entries heads(std::string_view part) const {
    Hunspell::Entries found = part.size() < 2 || language_.stop_words().has(part) ? Hunspell::Entries() : words(part);
    const auto is_unfit = [&](const Hunspell::Entry* entry) {
      return is_name(*entry) || (entry->term.size() < 3 && entry->term != part && part.size() < kTellingPart);
    };
    found.erase(std::remove_if(found.begin(), found.end(), is_unfit), found.end());
    return found;
  }

  /// If `attested`, the dictionary must say that the word begins compounds.
  bool is_modifier(std::string_view part, bool attested) const {
    const auto fits = [&](std::string_view word) {
      return std::ranges::any_of(entries(word), [&](const Hunspell::Entry* entry) {
        return attested ? dictionary_.begins_compounds(*entry) : !is_name(*entry) || word.size() > kTellingPart;
      });
    };
    return fits(part) || std::ranges::any_of(kLinks, [&](std::string_view link) {
             return part.size() >= link.size() + 3 && part.ends_with(link) &&
                    fits(part.substr(0, part.size() - link.size()));
           });
  }

  /// A word of the dictionary is often no compound, however it looks: `spie|gel`, `roman|tisch`, `bäcker|ei`.
  std::vector<std::size_t> cuts_of_listed_word(std::string_view term, const Hunspell::Entries& whole) const {
    std::vector<std::size_t> cuts;
    for (std::size_t cut = kShortestPart; cut + kShortestPart <= term.size(); ++cut) {
      const auto is_same_class = [&](const Hunspell::Entry* head) {
        return std::ranges::any_of(whole, [&](const Hunspell::Entry* entry) {
          return entry->capitalized == head->capitalized && entry->term.size() >= cut + kShortestPart;
        });
      };
      if (std::ranges::none_of(heads(term.substr(cut)), is_same_class)) continue;
      if (is_modifier(term.substr(0, cut), term.size() - cut < kTellingPart)) cuts.push_back(cut);
    }
    return cuts;
  }

  /// Takes every way to make the word of the fewest known parts.
  std::vector<std::size_t> cuts_of_new_word(std::string_view term) const {
    struct Part {
      std::size_t begin;
      std::size_t end;
    };
    std::vector<Part> parts;
    std::vector<std::size_t> before(term.size() + 1, kNoParts);  // the fewest parts that reach each place
    before[0] = 0;
    for (std::size_t begin = 0; begin < term.size(); ++begin) {
      for (std::size_t end = begin + 2; before[begin] != kNoParts && end <= term.size(); ++end) {
        if (before[begin] >= before[end] || !is_part(term, begin, end)) continue;
        before[end] = before[begin] + 1;
        parts.push_back({begin, end});
      }
    }
    std::vector<std::size_t> cuts;
    if (before.back() == kNoParts) {
      // The dictionary may lack the head, as of `leder|sneaker`, or the modifier.
      for (std::size_t cut = kTellingPart; cut + kTellingPart < term.size(); ++cut) {
        if (before[cut] != kNoParts) cuts.push_back(cut);
      }
      if (const std::size_t cut = cut_after_unknown_modifier(term); cut != 0) cuts.push_back(cut);
      return cuts;
    }
    for (auto part = parts.rbegin(); part != parts.rend() && part->begin > 0; ++part) {
      const bool leads_on = part->end == term.size() || std::ranges::count(cuts, part->end) > 0;
      if (leads_on && before[part->begin] + 1 == before[part->end]) cuts.push_back(part->begin);
    }
    std::ranges::reverse(cuts);
    return cuts;
  }

  bool is_part(std::string_view term, std::size_t begin, std::size_t end) const {
    const std::string_view part = term.substr(begin, end - begin);
    if (end == term.size()) return begin + part.size() > kShortestCompound && !heads(part).empty();
    return (begin == 0 || part.size() > 2) && is_modifier(part, part.size() < kTellingPart);
  }

  /// Shops make compounds of brands and foreign words: `softshell|jacke`. 0 if it ends in no known word.
  std::size_t cut_after_unknown_modifier(std::string_view term) const {
    if (term.size() < 2 * kTellingPart) return 0;
    for (std::size_t cut = kShortestPart; cut + kTellingPart <= term.size(); ++cut) {
      if (!heads(term.substr(cut)).empty()) return cut;
    }
    return 0;
  }

  const Language& language_;
  const Hunspell& dictionary_;
};

}  // namespace

bool has_compounds(const Language& language) {
  return language.compounds() != nullptr || language.code() == "fi";
}

std::vector<std::size_t> compound_cuts(const Language& language, std::string_view term) {
  if (term.size() > kLongestCompound || !is_ascii(term)) return {};
  if (language.compounds() == nullptr) return finnish_cuts(term);
  std::vector<std::size_t> cuts;
  CompoundSplitter(language).add_cuts(term, 0, cuts);
  std::ranges::sort(cuts);
  cuts.erase(std::ranges::unique(cuts).begin(), cuts.end());
  return cuts;
}

}  // namespace freshet::analysis

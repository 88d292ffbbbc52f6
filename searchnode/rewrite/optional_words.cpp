#include "searchnode/rewrite/optional_words.h"

#include <unicode/uchar.h>

#include <algorithm>

#include "searchnode/analysis/utf8.h"

namespace freshet::rewrite {
namespace {

bool has_lower_case(std::string_view text) {
  return std::ranges::any_of(analysis::letters_of(text),
                             [](char32_t letter) { return u_islower(static_cast<UChar32>(letter)) != 0; });
}

/// A letter is an article in `bed for a dog`, and a name in `vitamin a` and `a 4`.
bool letter_is_a_name(std::span<const Unit> units, std::size_t at, std::string_view q,
                      const analysis::StopWords& stop_words) {
  const bool before_number = at + 1 < units.size() && units[at + 1].words.front().kind == analysis::TokenKind::number;
  if (at == 0) return before_number;
  if (!has_lower_case(units[at].words.front().typed(q)) && has_lower_case(q)) return true;
  if (units[at - 1].stop_word) return false;
  return at + 1 == units.size() || stop_words.letters_are_articles() ||
         analysis::takes_a_letter(units[at - 1].words.back().term);
}

bool is_stop_word(std::span<const Unit> units, std::size_t at, std::string_view q, const analysis::Language& language) {
  const Unit& unit = units[at];
  const Word& word = unit.words.front();
  if (unit.words.size() > 1 || !unit.is_plain() || unit.starred) return false;
  if (!language.stop_words().has(word.term, word.typed(q))) return false;
  const bool after_number = at > 0 && units[at - 1].words.back().kind == analysis::TokenKind::number;
  if (after_number && language.measures().named(word.term) != nullptr) return false;
  return analysis::count_letters(word.term) > 1 || !letter_is_a_name(units, at, q, language.stop_words());
}

/// The required units, each once, and those to go first at the front.
std::vector<std::size_t> in_drop_order(std::span<const Unit> units, std::span<const double> idfs, DropOrder order) {
  std::vector<std::size_t> required;
  for (std::size_t at = 0; at < units.size(); ++at) {
    if (!units[at].excluded && !units[at].stop_word && !is_repeated(units, at)) required.push_back(at);
  }
  if (order != DropOrder::first_words) std::ranges::reverse(required);
  if (order == DropOrder::least_telling)
    std::ranges::stable_sort(required, {}, [&](std::size_t at) { return idfs[at]; });
  return required;
}

}  // namespace

void mark_stop_words(std::span<Unit> units, std::string_view q, const SearchedFields& fields) {
  if (units.size() < 2) return;
  bool says_more = false;
  for (std::size_t at = 0; at < units.size(); ++at) {
    Unit& unit = units[at];
    bool says_little = false;
    for (const analysis::Language* language : fields.languages) {
      unit.stop_word = unit.stop_word || is_stop_word(units, at, q, *language);
      says_little = says_little || (!says_more && unit.words.size() == 1 &&
                                    language->stop_words().is_function_word(unit.words.front().term));
    }
    says_more = says_more || !(unit.stop_word || unit.excluded || says_little);
  }
  for (Unit& unit : units) unit.stop_word = unit.stop_word && says_more;
}

std::vector<std::vector<std::size_t>> relaxations(std::span<const Unit> units, std::span<const Expansion> expansions,
                                                  std::span<const double> idfs, DropOrder order) {
  std::vector<std::size_t> rest = in_drop_order(units, idfs, order);
  std::vector<std::size_t> dropped;
  if (order == DropOrder::all_words) return {dropped, rest};
  if (order == DropOrder::least_telling) {
    std::erase_if(rest, [&](std::size_t at) {
      const bool unknown = std::ranges::none_of(expansions, [&](const Expansion& one) { return one.covers(at); });
      if (unknown) dropped.push_back(at);
      return unknown;
    });
  }
  if (rest.empty()) return {};
  std::vector<std::vector<std::size_t>> attempts{dropped};
  // Losing any one word is better than losing two.
  const std::size_t singles =
      rest.size() == 1 ? 0 : std::min(rest.size(), order == DropOrder::least_telling ? kMaxRelaxations / 2 : 1);
  for (std::size_t i = 0; i < singles; ++i) attempts.emplace_back(dropped).push_back(rest[i]);
  // Then more and more of them, in such steps that the last attempt keeps one word.
  for (std::size_t count = 1; count + 1 < rest.size();) {
    const std::size_t steps_left = kMaxRelaxations - attempts.size();
    count += std::max<std::size_t>(1, (rest.size() - 1 - count) / steps_left);
    std::ranges::copy(std::span(rest).first(count), std::back_inserter(attempts.emplace_back(dropped)));
  }
  return attempts;
}

}  // namespace freshet::rewrite

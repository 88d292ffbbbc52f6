// The other ways to write the codes, quantities and dimensions of a query.

#include <algorithm>
#include <optional>
#include <utility>

#include "searchnode/analysis/numbers.h"
#include "searchnode/rewrite/expansion_list.h"
#include "searchnode/rewrite/ranking.h"

namespace freshet::rewrite {
namespace {

/// A document may have the digits of a code in so many groups, where letters follow them.
constexpr std::uint32_t kMostDigitGroups = 4;
/// Without its zeros, a shorter beginning of a code would begin too many numbers.
constexpr std::size_t kShortestOpenCode = 4;

bool is_number(const Word& word) {
  return word.kind == analysis::TokenKind::number;
}

bool is_group(const Unit& unit, std::size_t at) {
  return at < unit.words.size() && is_number(unit.words[at]) && analysis::is_digit_group(unit.words[at].term);
}

/// A word of the query.
struct Place {
  std::size_t unit;
  std::size_t word;
};

class NumberExpander {
 public:
  NumberExpander(ExpansionList& list, std::size_t unit) : list_(list), unit_(unit) {}

  void expand() {
    for (std::size_t at = 0; at < unit().words.size(); ++at) {
      const Word& word = unit().words[at];
      if (!is_number(word)) continue;
      if (const std::string_view bare = analysis::without_padding(word.term); bare != word.term) {
        add_code(at, {unit_, at + 1}, bare);
      }
      if (is_group(unit(), at) && (at == 0 || !is_group(unit(), at - 1))) add_serial_numbers(at);
      if (!unit().starred) add_quantities(at);
    }
    if (!unit().starred) add_dimensions();
  }

 private:
  const Unit& unit() const { return list_.units()[unit_]; }
  const Word& word_at(Place place) const { return list_.units()[place.unit].words[place.word]; }

  std::optional<Place> after(Place place) const {
    if (place.word + 1 < list_.units()[place.unit].words.size()) return Place{place.unit, place.word + 1};
    return list_.continuation(place.unit) != nullptr ? std::optional(Place{place.unit + 1, 0}) : std::nullopt;
  }

  /// The words from `first` up to `end` as one term, which stands `gap` positions before the rest of `end`'s unit.
  Expansion with_term(std::size_t first, Place end, std::string_view term, std::uint32_t gap, double weight) const {
    Pieces pieces = pieces_of(unit(), 0, first);
    pieces.push_back({std::string(term)});
    for (Piece& piece : pieces_of(list_.units()[end.unit], end.word)) {
      piece.gap = std::exchange(gap, 0);
      pieces.push_back(std::move(piece));
    }
    return {Expansion::Source::joined, std::move(pieces), weight, unit_, end.unit};
  }

  bool ends_unit(Place end) const { return end.word == list_.units()[end.unit].words.size(); }

  void add_code(std::size_t first, Place end, std::string_view digits, std::uint32_t gap = 0) {
    Expansion expansion = with_term(first, end, digits, gap, kRespacedWeight);
    if (ends_unit(end) && (digits.size() < kShortestOpenCode || !analysis::is_digits(digits))) {
      list_.add(std::move(expansion));
    } else {
      list_.add_open_ended(std::move(expansion));
    }
  }

  /// `978-3-16` and `978 3 16` as `978316`, which the index lays over the first of a document's groups.
  void add_serial_numbers(std::size_t first) {
    std::string digits;
    for (Place end{unit_, first}; digits.size() <= analysis::kLongestSerialNumber; end = {end.unit + 1, 0}) {
      for (; is_group(list_.units()[end.unit], end.word); ++end.word) analysis::append_bare(word_at(end).term, digits);
      const std::string_view bare = analysis::without_padding(digits);
      if (digits != unit().words[first].term && analysis::is_serial_number(digits, follows_letters(unit(), first))) {
        add_code(first, end, bare);
      }
      if (!ends_unit(end)) {
        for (std::uint32_t gap = 1; gap < kMostDigitGroups && analysis::is_serial_number(digits, false); ++gap) {
          add_code(first, end, bare, gap);
        }
        return;
      }
      const Unit* next = list_.continuation(end.unit);
      if (next == nullptr || !is_group(*next, 0)) return;
    }
  }

  /// `500ml`, `0.5 liters`, `27"` and `1 1/2 in` as the term that the index lays over equal quantities.
  void add_quantities(std::size_t at) {
    const Word& word = unit().words[at];
    if (at > 0 && analysis::is_mixed_number(unit().words[at - 1].term, word.term)) return;
    const std::optional<Place> next = after({unit_, at});
    const bool mixed = next && word.mark == nullptr && analysis::is_mixed_number(word.term, word_at(*next).term);
    add_quantity(at, mixed ? *next : Place{unit_, at}, mixed ? word.term : std::string_view());
  }

  void add_quantity(std::size_t first, Place amount, std::string_view whole) {
    const Word& number = word_at(amount);
    std::optional<Place> last = number.mark != nullptr ? amount : after(amount);
    const bool fluid = last && analysis::means_fluid(word_at(*last).term);
    if (fluid) last = after(*last);
    if (!last) return;
    std::string added;
    for (const analysis::Language* language : list_.fields().languages) {
      const analysis::Measure* measure =
          number.mark != nullptr ? number.mark : language->measures().named(word_at(*last).term);
      if (measure == nullptr || (number.mark == nullptr && links_numbers(*last, *language))) continue;
      const std::string term = language->measures().term_of(whole, number.term, *measure);
      if (term.empty() || term == std::exchange(added, term)) continue;
      const std::uint32_t gap = (whole.empty() ? 0 : 1) + (number.mark != nullptr ? 0 : 1) + (fluid ? 1 : 0);
      Expansion expansion =
          with_term(first, {last->unit, last->word + 1}, term, gap, number.mark != nullptr ? 1 : kQuantityWeight);
      expansion.source = Expansion::Source::quantity;
      list_.add(std::move(expansion));
    }
  }

  /// As `in` does in `2 in 1`.
  bool links_numbers(Place place, const analysis::Language& language) const {
    const std::optional<Place> next = after(place);
    const std::string& word = word_at(place).term;
    return next && analysis::may_link_numbers(word, word_at(*next).term) && language.stop_words().has(word);
  }

  /// `2x4` as `2 in x 4 in` or `2 in W x 4 in H`.
  void add_dimensions() {
    const std::vector<Word>& words = unit().words;
    if (words.size() < 3) return;
    for (const std::uint32_t gap : {1, 2}) {
      Pieces pieces = pieces_of(unit());
      for (std::size_t at = 1; at + 1 < words.size(); ++at) {
        if (words[at].term == "x" && is_number(words[at - 1]) && is_number(words[at + 1])) pieces[at].gap = gap;
      }
      if (std::ranges::none_of(pieces, &Piece::gap)) return;
      list_.add_open_ended({Expansion::Source::typed, std::move(pieces), kRespacedWeight, unit_, unit_});
    }
  }

  ExpansionList& list_;
  std::size_t unit_;
};

}  // namespace

void expand_numbers(ExpansionList& list, std::size_t unit) {
  if (std::ranges::any_of(list.units()[unit].words, is_number)) NumberExpander(list, unit).expand();
}

}  // namespace freshet::rewrite

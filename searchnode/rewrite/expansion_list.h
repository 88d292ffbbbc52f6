#pragma once

#include <span>
#include <vector>

#include "searchnode/rewrite/expansions.h"

namespace freshet::rewrite {

/// Collects the expansions of a query's units, and keeps those of which every piece is in some document.
class ExpansionList {
 public:
  ExpansionList(std::span<const Unit> units, const SearchedFields& fields, TermStatsCache& stats)
      : units_(units), fields_(fields), stats_(stats) {}

  std::span<const Unit> units() const { return units_; }
  const SearchedFields& fields() const { return fields_; }
  /// The unit after `unit`, if words may reach from one into the other. Else null.
  const Unit* continuation(std::size_t unit) const;

  void add(Expansion expansion);
  /// For an expansion that ends in the last word as it was typed, which may be unfinished.
  void add_open_ended(Expansion expansion);
  std::vector<Expansion> take() && { return std::move(expansions_); }

 private:
  FoundTerms find(const Piece& piece);

  std::span<const Unit> units_;
  const SearchedFields& fields_;
  TermStatsCache& stats_;
  std::vector<Expansion> expansions_;
};

/// What a lookup finds for `text`, and for the other ways in which its script writes it.
FoundTerms find_variants(TermStatsCache& stats, TermLookup::Kind kind, std::string_view text);

/// The piece for a unit's word as it was typed, and those for its words in [from, to).
Piece piece_at(const Unit& unit, std::size_t at);
Pieces pieces_of(const Unit& unit, std::size_t from = 0, std::size_t to = SIZE_MAX);
Pieces replaced(Pieces pieces, std::size_t at, Piece piece);
/// Whether the word at `at` follows letters, as the digits of a model's name do.
bool follows_letters(const Unit& unit, std::size_t at);

// Each adds one family of expansions that begin in `unit`.
void expand_numbers(ExpansionList& list, std::size_t unit);
void expand_characters(ExpansionList& list, std::size_t unit);
void expand_word_parts(ExpansionList& list, std::size_t unit);

}  // namespace freshet::rewrite

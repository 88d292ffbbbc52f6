#include "searchnode/rewrite/expansion_list.h"

#include <algorithm>

#include "searchnode/analysis/inflections.h"
#include "searchnode/analysis/scripts.h"
#include "searchnode/rewrite/ranking.h"

namespace freshet::rewrite {

const Unit* ExpansionList::continuation(std::size_t unit) const {
  return unit + 1 < units_.size() && units_[unit].is_plain() && units_[unit + 1].is_plain() ? &units_[unit + 1]
                                                                                            : nullptr;
}

FoundTerms ExpansionList::find(const Piece& piece) {
  switch (piece.match) {
    case Piece::Match::exact:
      return stats_.find(TermLookup::Kind::term, piece.text);
    case Piece::Match::variants:
      return find_variants(stats_, TermLookup::Kind::term, piece.text);
    case Piece::Match::prefix:
      return find_variants(stats_, TermLookup::Kind::prefix, piece.text);
    case Piece::Match::forms:
      break;
  }
  FoundTerms found = find_variants(stats_, TermLookup::Kind::forms, piece.text);
  std::vector<std::string> forms;
  for (const analysis::Language* language : fields_.languages) {
    analysis::add_inflections(language->code(), piece.text, forms);
  }
  for (const std::string& form : forms) found = stats_.unite(found, stats_.find(TermLookup::Kind::term, form));
  return found;
}

void ExpansionList::add(Expansion expansion) {
  bool possible = true;
  for (Piece& piece : expansion.pieces) {
    if (piece.found_terms.empty()) piece.found_terms = find(piece);
    possible = possible && !piece.found_terms.empty();
  }
  if (possible) expansions_.push_back(std::move(expansion));
}

void ExpansionList::add_open_ended(Expansion expansion) {
  if (units_[expansion.last].prefix) {
    Expansion unfinished = expansion;
    unfinished.pieces.back().match = Piece::Match::prefix;
    unfinished.pieces.back().found_terms = {};
    unfinished.weight *= kCompletionWeight;
    add(std::move(unfinished));
  }
  add(std::move(expansion));
}

FoundTerms find_variants(TermStatsCache& stats, TermLookup::Kind kind, std::string_view text) {
  FoundTerms found = stats.find(kind, text);
  std::vector<std::string> variants;
  analysis::add_script_variants(text, variants);
  for (const std::string& variant : variants) found = stats.unite(found, stats.find(kind, variant));
  return found;
}

/// A character is looked up with its successor: pairs are far rarer.
Piece piece_at(const Unit& unit, std::size_t at) {
  const Word& word = unit.words[at];
  if (word.kind == analysis::TokenKind::character && at + 1 < unit.words.size() && unit.words[at + 1].attached) {
    return {word.term + unit.words[at + 1].term, Piece::Match::variants};
  }
  const bool literal = unit.quoted || (unit.starred && at + 1 == unit.words.size());
  return {word.term, word.kind == analysis::TokenKind::word && !literal ? Piece::Match::forms : Piece::Match::variants};
}

Pieces pieces_of(const Unit& unit, std::size_t from, std::size_t to) {
  Pieces pieces;
  for (std::size_t at = from; at < std::min(to, unit.words.size()); ++at) pieces.push_back(piece_at(unit, at));
  return pieces;
}

Pieces replaced(Pieces pieces, std::size_t at, Piece piece) {
  pieces[at] = std::move(piece);
  return pieces;
}

bool follows_letters(const Unit& unit, std::size_t at) {
  return at > 0 && unit.words[at - 1].kind == analysis::TokenKind::word && unit.words[at - 1].term != "x";
}

}  // namespace freshet::rewrite

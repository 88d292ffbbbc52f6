#include "searchnode/rewrite/expansions.h"

#include <algorithm>

#include "searchnode/analysis/spellings.h"
#include "searchnode/rewrite/ranking.h"

namespace freshet::rewrite {
namespace {

using Match = Piece::Match;
using Source = Expansion::Source;

bool follows_letters(const Unit& unit, std::size_t at) {
  return at > 0 && unit.words[at - 1].kind == analysis::TokenKind::word && unit.words[at - 1].term != "x";
}

/// Whether the word at `at` and `right` may also be written as one.
bool can_join(const Unit& unit, std::size_t at, const Word& right) {
  const Word& left = unit.words[at];
  if (left.kind != right.kind || left.has_signs()) return false;
  return left.kind == analysis::TokenKind::word ||
         analysis::is_serial_number(left.term + right.term, follows_letters(unit, at));
}

bool is_times_sign(const Unit& unit, std::size_t at) {
  return unit.words[at].term == "x" && at > 0 && at + 1 < unit.words.size() &&
         unit.words[at - 1].kind == analysis::TokenKind::number &&
         unit.words[at + 1].kind == analysis::TokenKind::number;
}

bool has_term(FoundTerms found_terms, std::string_view term) {
  return std::ranges::find(found_terms, term, &FoundTerm::text) != found_terms.end();
}

/// A character is looked up with its successor: pairs are far rarer.
Piece piece_at(const Unit& unit, std::size_t at) {
  const Word& word = unit.words[at];
  if (word.kind == analysis::TokenKind::character && at + 1 < unit.words.size() && unit.words[at + 1].attached) {
    return {word.term + unit.words[at + 1].term};
  }
  const bool literal = unit.quoted || (unit.starred && at + 1 == unit.words.size());
  return {word.term, word.kind == analysis::TokenKind::word && !literal ? Match::forms : Match::exact};
}

Pieces pieces_of(const Unit& unit) {
  Pieces pieces;
  for (std::size_t at = 0; at < unit.words.size(); ++at) pieces.push_back(piece_at(unit, at));
  return pieces;
}

Pieces replaced(Pieces pieces, std::size_t at, Piece piece) {
  pieces[at] = std::move(piece);
  return pieces;
}

class Reader {
 public:
  Reader(std::span<const Unit> units, const Synonyms& synonyms, TermStatsCache& stats)
      : units_(units), synonyms_(synonyms), stats_(stats) {}

  std::vector<Expansion> read(WordMatch match) {
    for (unit_ = 0; unit_ < units_.size(); ++unit_) {
      const Pieces typed = pieces_of(unit());
      add_open_ended({Source::typed, typed, 1, unit_, unit_});
      if (unit().quoted) continue;
      add_joined_words(typed);
      if (unit().starred) continue;
      add_joined_units(typed);
      add_dimensions(typed);
      add_parted_runs(typed);
      add_synonyms();
      for (std::size_t at = 0; at < typed.size(); ++at) {
        add_splits(typed, at);
        add_unfinished_splits(typed, at);
        add_respellings(typed, at);
      }
      if (match == WordMatch::any) add_abbreviations(typed);
    }
    return std::move(expansions_);
  }

 private:
  const Unit& unit() const { return units_[unit_]; }

  void add(Expansion expansion) {
    bool possible = true;
    for (Piece& piece : expansion.pieces) {
      if (piece.found_terms.empty()) {
        const TermLookup::Kind kind = piece.match == Match::exact   ? TermLookup::Kind::term
                                      : piece.match == Match::forms ? TermLookup::Kind::forms
                                                                    : TermLookup::Kind::prefix;
        piece.found_terms = stats_.find(kind, piece.text);
      }
      possible = possible && !piece.found_terms.empty();
    }
    if (possible) expansions_.push_back(std::move(expansion));
  }

  /// For an expansion that ends in the last word as it was typed, which may be unfinished.
  void add_open_ended(Expansion expansion) {
    if (units_[expansion.last].prefix) {
      Expansion unfinished = expansion;
      unfinished.pieces.back().match = Match::prefix;
      unfinished.pieces.back().found_terms = {};
      unfinished.weight *= kCompletionWeight;
      add(std::move(unfinished));
    }
    add(std::move(expansion));
  }

  /// `t-shirt` as `tshirt`, and `dsc-w55` as `dscw55`.
  void add_joined_words(const Pieces& typed) {
    if (typed.size() == 1) return;
    Pieces joined{typed.front()};
    for (std::size_t at = 1; at < typed.size(); ++at) {
      if (can_join(unit(), at - 1, unit().words[at])) {
        joined.back() = {joined.back().text + typed[at].text, typed[at].match};
      } else {
        joined.push_back(typed[at]);
      }
    }
    if (joined.size() < typed.size()) add_open_ended({Source::joined, joined, kRespacedWeight, unit_, unit_});
  }

  /// `t shirt` as `tshirt`.
  void add_joined_units(const Pieces& typed) {
    if (unit_ + 1 == units_.size()) return;
    const Unit& next = units_[unit_ + 1];
    if (!unit().is_plain() || !next.is_plain() || !can_join(unit(), typed.size() - 1, next.words.front())) return;
    Pieces joined = typed;
    joined.back().text += next.words.front().term;
    double weight = kRespacedWeight;
    if (Piece& piece = joined.back(); piece.match == Match::forms) {
      // `men s` may mean `men's`, but `jacket s` must not be met by every jacket.
      piece.found_terms = stats_.find(TermLookup::Kind::forms, piece.text);
      const FoundTerms first_alone = stats_.find(TermLookup::Kind::forms, typed.back().text);
      if (!piece.found_terms.empty() && has_term(first_alone, piece.found_terms.front().text)) {
        if (!has_term(piece.found_terms, piece.text)) return;
        piece.match = Match::exact;
        weight = kEndingWeight;
      }
    }
    for (std::size_t at = 1; at < next.words.size(); ++at) joined.push_back(piece_at(next, at));
    add_open_ended({Source::joined, std::move(joined), weight, unit_, unit_ + 1});
  }

  /// `2x4` as `2 in x 4 in` or `2 in W x 4 in H`.
  void add_dimensions(const Pieces& typed) {
    if (typed.size() < 3) return;
    for (const std::uint32_t gap : {1, 2}) {
      Pieces pieces = typed;
      for (std::size_t at = 0; at < pieces.size(); ++at) pieces[at].gap = is_times_sign(unit(), at) ? gap : 0;
      if (std::ranges::none_of(pieces, &Piece::gap)) return;
      add_open_ended({Source::typed, std::move(pieces), kRespacedWeight, unit_, unit_});
    }
  }

  /// `ルイヴィトン` as `ルイ・ヴィトン`. Where a document parts two characters, it lacks their pair.
  void add_parted_runs(const Pieces& typed) {
    constexpr std::size_t kLongestName = 16;
    if (unit().words.front().kind != analysis::TokenKind::character || typed.size() > kLongestName) return;
    for (std::size_t at = 1; at + 2 < typed.size(); ++at) {
      add({Source::typed, replaced(typed, at, {unit().words[at].term}), kRespacedWeight, unit_, unit_});
    }
  }

  /// `tshirt` as `t shirt` or `t-shirts`.
  void add_splits(const Pieces& typed, std::size_t at) {
    const Word& word = unit().words[at];
    if (word.kind >= analysis::TokenKind::character) return;
    if (!analysis::can_split(word.term) && !analysis::is_serial_number(word.term, follows_letters(unit(), at))) return;
    const FoundTerms splits = stats_.find(TermLookup::Kind::splits, typed[at].text);
    for (const FoundTerm& split : splits) {
      const std::size_t space = split.text.find(' ');
      // Both halves are known to be in the split's field, which spares a round.
      Pieces pieces = replaced(typed, at, {split.text.substr(space + 1), Match::exact, {&split, 1}});
      pieces.insert(pieces.begin() + at, {split.text.substr(0, space), Match::exact, {&split, 1}});
      add({Source::split, std::move(pieces), kRespacedWeight * kOtherFormWeight, unit_, unit_});
    }
  }

  /// `tshi` as `t-shi…`.
  void add_unfinished_splits(const Pieces& typed, std::size_t at) {
    const Word& word = unit().words[at];
    if (!word.unknown_beginning || !analysis::can_split(word.term)) return;
    for (std::size_t cut = 1; cut < word.term.size(); ++cut) {
      if (!analysis::starts_character(word.term[cut])) continue;
      Pieces pieces = replaced(typed, at, {word.term.substr(cut), Match::prefix});
      pieces.insert(pieces.begin() + at, {word.term.substr(0, cut)});
      add({Source::split, std::move(pieces), kRespacedWeight * kCompletionWeight, unit_, unit_});
    }
  }

  void add_respellings(const Pieces& typed, std::size_t at) {
    const Word& word = unit().words[at];
    if (!word.core.empty() && !word.has_signs()) {
      add({Source::core, replaced(typed, at, {word.core, Match::forms}), kCoreWeight, unit_, unit_});
    }
    for (const Spelling& spelling : word.spellings) {
      const bool corrects = spelling.weight > kNearSpellingWeight;
      if (corrects && typed.size() == 1) add_synonyms_of({&spelling.term, 1}, spelling.weight * kSynonymWeight, unit_);
      const Piece piece{spelling.term, corrects ? Match::forms : Match::exact};
      Expansion expansion{Source::spelling, replaced(typed, at, piece), spelling.weight, unit_, unit_};
      if (at + 1 < typed.size()) {
        add_open_ended(std::move(expansion));
      } else {
        add(std::move(expansion));
      }
    }
    for (const std::string& beginning : word.beginnings) {
      const double weight = kCompletionWeight * kCorrectionWeight;
      add({Source::spelling, replaced(typed, at, {beginning, Match::prefix}), weight, unit_, unit_});
    }
  }

  /// The synonyms of each run of units that starts with this one.
  void add_synonyms() {
    if (synonyms_.longest() == 0) return;
    std::vector<std::string> terms;
    for (std::size_t last = unit_; last < units_.size(); ++last) {
      if (last > unit_ && !(unit().is_plain() && units_[last].is_plain())) return;
      for (const Word& word : units_[last].words) terms.push_back(word.term);
      if (terms.size() > synonyms_.longest()) return;
      add_synonyms_of(terms, kSynonymWeight, last);
    }
  }

  void add_synonyms_of(std::span<const std::string> terms, double weight, std::size_t last) {
    for (const Synonyms::Phrase& phrase : synonyms_.of(terms)) {
      Pieces pieces;
      for (const std::string& term : phrase) pieces.push_back({term, Match::forms});
      add({Source::synonym, std::move(pieces), weight, unit_, last});
      if (phrase.size() == 2 && analysis::can_split(phrase[0] + phrase[1])) {
        add({Source::synonym, {{phrase[0] + phrase[1], Match::forms}}, weight * kRespacedWeight, unit_, last});
      }
    }
  }

  /// `5 gallon` as `5 gal` and `12 volt` as `12v`. Too bold to decide what matches (`5 case` is not `5c`), so it is
  /// used only where the number alone would match anyway.
  void add_abbreviations(const Pieces& typed) {
    constexpr std::size_t kLongest = 4;
    if (unit_ == 0 || !unit().is_plain() || typed.size() > 1 || unit().words.front().kind != analysis::TokenKind::word)
      return;
    const Unit& before = units_[unit_ - 1];
    const std::string& word = typed.front().text;
    if (!before.is_plain() || before.words.back().kind != analysis::TokenKind::number || word.size() < kLongest) return;
    for (std::size_t length = 1; length <= kLongest && length < word.size(); ++length) {
      if (!analysis::starts_character(word[length])) continue;
      Pieces pieces = pieces_of(before);
      pieces.push_back({word.substr(0, length)});
      add({Source::abbreviation, std::move(pieces), kAbbreviationWeight, unit_, unit_});
    }
  }

  std::span<const Unit> units_;
  const Synonyms& synonyms_;
  TermStatsCache& stats_;
  std::size_t unit_ = 0;
  std::vector<Expansion> expansions_;
};

}  // namespace

std::vector<Expansion> expand_units(std::span<const Unit> units, WordMatch match, const Synonyms& synonyms,
                                    TermStatsCache& stats) {
  return Reader(units, synonyms, stats).read(match);
}

}  // namespace freshet::rewrite

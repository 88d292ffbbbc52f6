#include "searchnode/rewrite/expansions.h"

#include <algorithm>

#include "searchnode/analysis/numbers.h"
#include "searchnode/analysis/spellings.h"
#include "searchnode/rewrite/expansion_list.h"
#include "searchnode/rewrite/ranking.h"

namespace freshet::rewrite {
namespace {

using Match = Piece::Match;
using Source = Expansion::Source;

/// Whether two words may also be written as one.
bool can_join(const Word& left, const Word& right) {
  return left.kind == analysis::TokenKind::word && right.kind == left.kind && !left.has_signs();
}

bool has_term(FoundTerms found_terms, std::string_view term) {
  return std::ranges::find(found_terms, term, &FoundTerm::text) != found_terms.end();
}

class Expander {
 public:
  Expander(std::span<const Unit> units, const SearchedFields& fields, const Synonyms& synonyms, TermStatsCache& stats)
      : units_(units), synonyms_(synonyms), stats_(stats), list_(units, fields, stats) {}

  std::vector<Expansion> expand(WordMatch match) && {
    for (unit_ = 0; unit_ < units_.size(); ++unit_) {
      const Pieces typed = pieces_of(unit());
      const bool lacks_mark = unit().words.back().mark != nullptr && !unit().quoted;
      list_.add_open_ended({Source::typed, typed, lacks_mark ? kBareNumberWeight : 1, unit_, unit_});
      if (unit().quoted) continue;
      add_joined_words(typed);
      expand_numbers(list_, unit_);
      expand_characters(list_, unit_);
      expand_word_parts(list_, unit_);
      if (unit().starred) continue;
      add_joined_units(typed);
      add_conjunctions(typed);
      add_synonyms();
      for (std::size_t at = 0; at < typed.size(); ++at) {
        add_splits(typed, at);
        add_unfinished_splits(typed, at);
        add_respellings(typed, at);
      }
      if (match == WordMatch::any) add_abbreviations(typed);
    }
    return std::move(list_).take();
  }

 private:
  const Unit& unit() const { return units_[unit_]; }

  /// `t-shirt` as `tshirt`, and `dsc-w55` as `dscw55`.
  void add_joined_words(const Pieces& typed) {
    if (typed.size() == 1) return;
    Pieces joined{typed.front()};
    for (std::size_t at = 1; at < typed.size(); ++at) {
      if (can_join(unit().words[at - 1], unit().words[at])) {
        joined.back() = {joined.back().text + typed[at].text, typed[at].match};
      } else {
        joined.push_back(typed[at]);
      }
    }
    if (joined.size() < typed.size()) list_.add_open_ended({Source::joined, joined, kRespacedWeight, unit_, unit_});
  }

  /// `t shirt` as `tshirt`.
  void add_joined_units(const Pieces& typed) {
    const Unit* next = list_.continuation(unit_);
    if (next == nullptr || !can_join(unit().words.back(), next->words.front())) return;
    Pieces joined = typed;
    joined.back().text += next->words.front().term;
    double weight = kRespacedWeight;
    if (Piece& piece = joined.back(); piece.match == Match::forms) {
      // `men s` may mean `men's`, but `jacket s` must not be met by every jacket.
      const FoundTerms forms = stats_.find(TermLookup::Kind::forms, piece.text);
      const FoundTerms first_alone = stats_.find(TermLookup::Kind::forms, typed.back().text);
      if (!forms.empty() && has_term(first_alone, forms.front().text)) {
        if (!has_term(forms, piece.text)) return;
        piece.found_terms = forms;
        piece.match = Match::exact;
        weight = kEndingWeight;
      }
    }
    for (Piece& piece : pieces_of(*next, 1)) joined.push_back(std::move(piece));
    list_.add_open_ended({Source::joined, std::move(joined), weight, unit_, unit_ + 1});
  }

  /// `dolce&gabbana` as `dolce and gabbana`.
  void add_conjunctions(const Pieces& typed) {
    if (std::ranges::none_of(unit().words, &Word::after_ampersand)) return;
    for (const analysis::Language* language : list_.fields().languages) {
      const std::string_view conjunction = language->stop_words().conjunction();
      if (conjunction.empty()) continue;
      Pieces pieces;
      for (std::size_t at = 0; at < typed.size(); ++at) {
        if (unit().words[at].after_ampersand) pieces.push_back({std::string(conjunction)});
        pieces.push_back(typed[at]);
      }
      list_.add_open_ended({Source::joined, std::move(pieces), kRespacedWeight, unit_, unit_});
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
      list_.add({Source::split, std::move(pieces), kRespacedWeight * kOtherFormWeight, unit_, unit_});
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
      list_.add({Source::split, std::move(pieces), kRespacedWeight * kCompletionWeight, unit_, unit_});
    }
  }

  void add_respellings(const Pieces& typed, std::size_t at) {
    const Word& word = unit().words[at];
    if (!word.core.empty() && !word.has_signs()) {
      Expansion core{Source::core, replaced(typed, at, {word.core, Match::forms}), kCoreWeight, unit_, unit_};
      if (word.term.ends_with(word.core)) {
        list_.add_open_ended(std::move(core));
      } else {
        list_.add(std::move(core));
      }
    }
    if (!word.spelled_out.empty()) {
      list_.add_open_ended(
          {Source::joined, replaced(typed, at, {word.spelled_out, Match::forms}), kRespacedWeight, unit_, unit_});
    }
    for (const Spelling& spelling : word.spellings) {
      const bool corrects = spelling.weight > kNearSpellingWeight;
      if (corrects && typed.size() == 1) add_synonyms_of({&spelling.term, 1}, spelling.weight * kSynonymWeight, unit_);
      const Piece piece{spelling.term, corrects ? Match::forms : Match::exact};
      Expansion expansion{Source::spelling, replaced(typed, at, piece), spelling.weight, unit_, unit_};
      if (at + 1 < typed.size()) {
        list_.add_open_ended(std::move(expansion));
      } else {
        list_.add(std::move(expansion));
      }
    }
    for (const std::string& beginning : word.beginnings) {
      const double weight = kCompletionWeight * kCorrectionWeight;
      list_.add({Source::spelling, replaced(typed, at, {beginning, Match::prefix}), weight, unit_, unit_});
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
      list_.add({Source::synonym, std::move(pieces), weight, unit_, last});
      if (phrase.size() == 2 && analysis::can_split(phrase[0] + phrase[1])) {
        list_.add({Source::synonym, {{phrase[0] + phrase[1], Match::forms}}, weight * kRespacedWeight, unit_, last});
      }
    }
  }

  /// `12 gauge` as `12 ga` and `3 phase` as `3ph`. Too bold to decide what matches (`5 case` is not `5c`), so it is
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
      list_.add({Source::abbreviation, std::move(pieces), kAbbreviationWeight, unit_, unit_});
    }
  }

  std::span<const Unit> units_;
  const Synonyms& synonyms_;
  TermStatsCache& stats_;
  ExpansionList list_;
  std::size_t unit_ = 0;
};

}  // namespace

std::vector<Expansion> expand_units(std::span<const Unit> units, WordMatch match, const SearchedFields& fields,
                                    const Synonyms& synonyms, TermStatsCache& stats) {
  return Expander(units, fields, synonyms, stats).expand(match);
}

}  // namespace freshet::rewrite

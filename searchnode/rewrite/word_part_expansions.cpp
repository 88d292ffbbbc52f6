// A query's words as parts of a document's: in compounds, and anywhere in a field with `infix`.

#include <set>

#include "searchnode/analysis/compounds.h"
#include "searchnode/analysis/hidden_terms.h"
#include "searchnode/analysis/inflections.h"
#include "searchnode/analysis/numbers.h"
#include "searchnode/analysis/stemmer.h"
#include "searchnode/analysis/utf8.h"
#include "searchnode/rewrite/expansion_list.h"
#include "searchnode/rewrite/ranking.h"

namespace freshet::rewrite {
namespace {

using analysis::Hidden;

bool is_lone_word(const Unit* unit) {
  return unit != nullptr && unit->words.size() == 1 && unit->words.front().kind == analysis::TokenKind::word &&
         !unit->stop_word && !unit->starred;
}

class CompoundExpander {
 public:
  CompoundExpander(ExpansionList& list, std::size_t unit, const analysis::Language& language)
      : list_(list), unit_(unit), language_(language), stemmer_(analysis::Stemmer::of_this_thread(language.name())) {}

  void expand() {
    const Word& word = list_.units()[unit_].words.front();
    add({part(Hidden::head, word.term)}, kCompoundWeight, unit_);
    add_other_forms(word.term);
    for (const Spelling& spelling : word.spellings) {
      if (spelling.weight <= kNearSpellingWeight) continue;
      add({part(Hidden::head, spelling.term)}, spelling.weight * kCompoundWeight, unit_);
    }
    const Unit* next = list_.continuation(unit_);
    if (!is_lone_word(next)) return;
    const std::string& second = next->words.front().term;
    // `leder jacke` as `Herrenlederjacke`, `arbeit hose` as `Arbeitshose`, and `jacke leder` as `Lederjacke`.
    add({part(Hidden::head, word.term + second)}, kCompoundWeight, unit_ + 1);
    add_pair(word.term, second, kOtherFormWeight, unit_ + 1);
    add_pair(second, word.term, kCompoundWeight, unit_ + 1);
    if (const Unit* third = list_.continuation(unit_ + 1); is_lone_word(third)) {
      add_pair(word.term, second + third->words.front().term, kOtherFormWeight, unit_ + 2);
    }
  }

 private:
  Piece part(Hidden kind, std::string_view term) { return {analysis::hidden_term(kind, stemmer_.stem(term))}; }

  void add(Pieces pieces, double weight, std::size_t last) {
    list_.add({Expansion::Source::compound, std::move(pieces), weight, unit_, last});
  }

  /// `sko` as the end of `vinterskor`, which has another stem.
  void add_other_forms(const std::string& term) {
    std::vector<std::string> forms;
    analysis::add_inflections(language_.code(), term, forms);
    std::set<std::string> asked{part(Hidden::head, term).text};
    for (const std::string& form : forms) {
      Piece head = part(Hidden::head, form);
      if (asked.insert(head.text).second) add({std::move(head)}, kCompoundWeight * kOtherFormWeight, unit_);
    }
  }

  void add_pair(std::string_view modifier, std::string_view head, double weight, std::size_t last) {
    Pieces pieces{part(Hidden::modifier, modifier), part(Hidden::head, head)};
    pieces.back().overlaid = true;
    add(std::move(pieces), weight, last);
  }

  ExpansionList& list_;
  std::size_t unit_;
  const analysis::Language& language_;
  analysis::Stemmer& stemmer_;
};

void add_infix(ExpansionList& list, std::size_t unit) {
  std::string whole;
  for (const Word& word : list.units()[unit].words) {
    if (word.kind >= analysis::TokenKind::character) return;
    analysis::append_bare(word.term, whole);
  }
  if (analysis::count_letters(whole) < analysis::kShortestInfix || whole.size() > analysis::kLongestInfixBytes) return;
  const Piece piece{analysis::hidden_term(Hidden::suffix, whole), Piece::Match::prefix};
  list.add({Expansion::Source::part, {piece}, kCompletionWeight, unit, unit});
}

}  // namespace

void expand_word_parts(ExpansionList& list, std::size_t unit) {
  const Unit& typed = list.units()[unit];
  if (list.fields().infix && !typed.stop_word && !typed.starred) add_infix(list, unit);
  for (const analysis::Language* language : list.fields().languages) {
    if (analysis::has_compounds(*language) && is_lone_word(&typed)) CompoundExpander(list, unit, *language).expand();
  }
}

}  // namespace freshet::rewrite

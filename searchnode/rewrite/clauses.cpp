#include "searchnode/rewrite/clauses.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "searchnode/rewrite/ranking.h"
#include "searchnode/rewrite/word_forms.h"

namespace freshet::rewrite {
namespace {

bool is_unfinished(const Expansion& expansion) {
  return expansion.pieces.back().match == Piece::Match::prefix;
}

/// Only these are counted the same way on any layout.
bool is_counted(const Expansion& expansion) {
  return expansion.source != Expansion::Source::split && expansion.source != Expansion::Source::abbreviation &&
         !is_unfinished(expansion);
}

bool is_corrected(const Unit& unit) {
  return std::ranges::any_of(unit.words, [](const Word& word) {
    return std::ranges::any_of(word.spellings, [](const Spelling& one) { return one.weight > kNearSpellingWeight; });
  });
}

/// Adds the terms that may stand for the piece in a field.
void widen(TextPlan::Slot& slot, const Piece& piece, FieldIndex field) {
  for (const FoundTerm& found_term : in_field(piece.found_terms, field)) {
    const std::string& term = piece.match == Piece::Match::exact ? piece.text : found_term.text;
    if (std::ranges::find(slot.terms, term) == slot.terms.end()) slot.terms.push_back(term);
    slot.prefix = slot.prefix || piece.match == Piece::Match::prefix;
  }
}

/// All expansions of a unit share one idf, so that an unusual spelling is not taken for a telling word.
double idf_of(std::size_t unit, std::span<const Expansion> expansions, std::uint64_t documents) {
  double least = 0;
  for (const Expansion& expansion : expansions) {
    if (expansion.first != unit || expansion.last != unit || !is_counted(expansion)) continue;
    if (expansion.weight <= kNearSpellingWeight) continue;
    double rarest = 0;
    double sum = 0;
    for (const Piece& piece : expansion.pieces) {
      const double one = idf(doc_freq(piece.found_terms), documents);
      rarest = std::max(rarest, one);
      sum += one;
    }
    const double whole = rarest + kFurtherWordShare * (sum - rarest);
    least = least == 0 ? whole : std::min(least, whole);
  }
  // With no count to go by, halfway between the rarest and the commonest.
  return least > 0 ? least : idf(static_cast<std::uint64_t>(std::sqrt(documents)), documents);
}

/// `other_form`: the document has the expansion's words in another form or script.
std::string_view via_of(const Expansion& expansion, bool other_form) {
  using Source = Expansion::Source;
  switch (expansion.source) {
    case Source::typed:
      return is_unfinished(expansion) ? "prefix" : other_form ? "form" : "exact";
    case Source::joined:
      return "joined";
    case Source::split:
      return "split";
    case Source::synonym:
      return "synonym";
    case Source::spelling:
      return expansion.weight > kNearSpellingWeight ? "correction" : "near_spelling";
    case Source::abbreviation:
      return "abbreviation";
    case Source::quantity:
      return "quantity";
    case Source::compound:
      return "compound";
    case Source::core:
    case Source::part:
      break;
  }
  return "part";
}

class ClauseWriter {
 public:
  ClauseWriter(const SearchedFields& fields, std::span<const Unit> units, std::span<const Expansion> expansions,
               const TermStatsCache& stats)
      : fields_(fields),
        units_(units),
        expansions_(expansions),
        stats_(stats),
        weights_(unit_idfs(units, expansions, stats)),
        plan_{.fields = field_scoring(stats.fields(), *stats.sizes())} {
    for (std::size_t unit = 0; unit < units.size(); ++unit) {
      weights_[unit] = std::pow(weights_[unit], kIdfExponent) * (units[unit].stop_word ? kStopWordWeight : 1);
      if (is_corrected(units[unit])) weights_[unit] *= kCorrectedWordShare;
    }
  }

  TextPlan write(WordMatch match, std::span<const std::size_t> dropped) && {
    plan_.clauses.reserve(2 * units_.size());
    for (std::size_t unit = 0; unit < units_.size(); ++unit) {
      // A word that is typed twice counts once.
      if (is_repeated(units_, unit)) continue;
      const bool optional = match == WordMatch::any || std::ranges::count(dropped, unit) > 0;
      plan_.clauses.push_back(clause_of(unit, role_of(units_[unit], optional)));
      note_clause(unit, unit);
    }
    for (std::size_t unit = 0; unit + 1 < units_.size(); ++unit) {
      add_bonus(unit, unit + 1);
      // A document that lacks the stop words has their neighbours side by side.
      std::size_t next = unit + 1;
      while (next < units_.size() && units_[next].stop_word) ++next;
      if (!units_[unit].stop_word && next > unit + 1 && next < units_.size()) add_bonus(unit, next);
    }
    return std::move(plan_);
  }

  PlanNotes notes(std::string_view q) && {
    q_ = q;
    notes_.emplace();
    std::move(*this).write(WordMatch::all, {});
    return std::move(*notes_);  // NOLINT(bugprone-use-after-move): `write` takes only the plan
  }

 private:
  /// Of the alternative that `clause` got last.
  void note_alternative(const TextPlan::Clause& clause, std::string_view via, double weight) {
    if (!notes_) return;
    const TextPlan::Alternative& last = clause.alternatives.back();
    noted_alternatives_.push_back({last, via, weight, fields_.weight(last.field)});
  }

  /// Of the clause that the plan got last, which is for one unit or for a pair.
  void note_clause(std::size_t left, std::size_t right) {
    if (!notes_) return;
    const bool pair = left != right;
    notes_->push_back({.words = pair ? typed_as(left) + ' ' + typed_as(right) : typed_as(left),
                       .idf = pair ? 0 : idf_of(left, expansions_, stats_.sizes()->documents),
                       .weight = (weights_[left] + weights_[right]) / 2,
                       .alternatives = std::exchange(noted_alternatives_, {})});
  }

  std::string typed_as(std::size_t unit) const {
    const std::vector<Word>& words = units_[unit].words;
    const bool is_half = words.front().cut_off || (unit + 1 < units_.size() && units_[unit + 1].words.front().cut_off);
    return is_half ? words.front().term
                   : std::string(q_.substr(words.front().begin, words.back().end - words.front().begin));
  }

  static TextPlan::Role role_of(const Unit& unit, bool optional) {
    if (unit.excluded) return TextPlan::Role::excluded;
    return optional || unit.stop_word ? TextPlan::Role::optional : TextPlan::Role::required;
  }

  TextPlan::Clause clause_of(std::size_t unit, TextPlan::Role role) {
    TextPlan::Clause clause{.role = role};
    for (const Expansion& expansion : expansions_) {
      bool wanted = false;
      for (std::size_t covered = expansion.first; covered <= expansion.last; ++covered) {
        wanted = wanted || covered == unit || same_clause(units_[covered], units_[unit]);
      }
      if (!wanted) continue;
      for (const FieldIndex field : stats_.fields()) add_alternatives(expansion, field, weights_[unit], clause);
    }
    return clause;
  }

  /// As written, and for less in its other forms.
  void add_alternatives(const Expansion& expansion, FieldIndex field, double weight, TextPlan::Clause& clause) {
    TextPlan::Alternative loose{.field = field};
    for (const Piece& piece : expansion.pieces) {
      TextPlan::Slot slot{
          .offset = loose.slots.empty() ? 0 : loose.slots.back().offset + (piece.overlaid ? 0 : 1) + piece.gap};
      widen(slot, piece, field);
      if (slot.terms.empty()) return;
      loose.slots.push_back(std::move(slot));
    }
    loose.constant = is_unfinished(expansion);
    const auto add = [&](TextPlan::Alternative alternative, double share) {
      const double score = weight * expansion.weight * fields_.weight(field) * share;
      alternative.weight = alternative.constant ? static_cast<float>(score) : saturated(score, plan_, field);
      clause.alternatives.push_back(std::move(alternative));
      note_alternative(clause, via_of(expansion, share < 1), expansion.weight * share);
    };
    double form_weight = kOtherFormWeight;
    std::vector<std::string> derived;
    if (const Piece& word = expansion.pieces.front(); loose.slots.size() == 1 && word.match == Piece::Match::forms) {
      const analysis::Language& language = fields_.language(field);
      if (has_usual_form(language, word.text, in_field(word.found_terms, field))) form_weight = kUsualFormWeight;
      std::erase_if(loose.slots.front().terms, [&](const std::string& term) {
        if (!is_derived(language, word.text, term)) return false;
        derived.push_back(term);
        return true;
      });
    }
    bool has_exact = true;
    bool has_others = false;
    for (std::size_t i = 0; i < loose.slots.size(); ++i) {
      const std::vector<std::string>& terms = loose.slots[i].terms;
      const bool has_typed = std::ranges::find(terms, expansion.pieces[i].text) != terms.end();
      has_exact = has_exact && has_typed;
      has_others = has_others || terms.size() > (has_typed ? 1 : 0);
    }
    if (has_exact && has_others) {
      TextPlan::Alternative exact = loose;
      for (std::size_t i = 0; i < exact.slots.size(); ++i) exact.slots[i].terms = {expansion.pieces[i].text};
      add(std::move(exact), 1);
    }
    if (has_exact || has_others) add(std::move(loose), has_others ? form_weight : 1);
    if (!derived.empty()) add({.field = field, .slots = {{.terms = std::move(derived)}}}, kDerivedWordWeight);
  }

  /// The terms with which a unit begins or ends in a field.
  TextPlan::Slot edge_of(std::size_t unit, FieldIndex field, bool beginning) const {
    TextPlan::Slot slot;
    for (const Expansion& expansion : expansions_) {
      if (expansion.first != unit || expansion.last != unit || expansion.weight <= kNearSpellingWeight) continue;
      if (expansion.source == Expansion::Source::split || expansion.source == Expansion::Source::abbreviation) continue;
      const Piece& piece = beginning ? expansion.pieces.front() : expansion.pieces.back();
      if (piece.match == Piece::Match::prefix && expansion.source == Expansion::Source::typed) {
        slot = {};
        widen(slot, piece, field);
        break;
      }
      if (piece.match != Piece::Match::prefix) widen(slot, piece, field);
    }
    return slot;
  }

  /// For two units that stand close together.
  void add_bonus(std::size_t left, std::size_t right) {
    if (units_[left].excluded || units_[right].excluded) return;
    TextPlan::Clause bonus{.role = TextPlan::Role::bonus};
    const double mean = (weights_[left] + weights_[right]) / 2;
    for (const FieldIndex field : stats_.fields()) {
      add_neighbours(left, right, field, mean * fields_.weight(field), bonus);
      // What stands for both units at once is as close as they can be.
      for (const Expansion& expansion : expansions_) {
        if (expansion.covers(left) && expansion.covers(right)) {
          add_alternatives(expansion, field, mean * kAdjacentBonus, bonus);
        }
      }
    }
    if (bonus.alternatives.empty()) return;
    plan_.clauses.push_back(std::move(bonus));
    note_clause(left, right);
  }

  void add_neighbours(std::size_t left, std::size_t right, FieldIndex field, double score, TextPlan::Clause& bonus) {
    TextPlan::Alternative pair{.field = field, .weight = static_cast<float>(score * kAdjacentBonus), .constant = true};
    pair.slots.reserve(2);
    pair.slots.push_back(edge_of(left, field, false));
    pair.slots.push_back(edge_of(right, field, true));
    if (pair.slots.front().terms.empty() || pair.slots.back().terms.empty()) return;
    pair.slots.back().offset = 1;
    bonus.alternatives.push_back(pair);
    note_alternative(bonus, "adjacent", kAdjacentBonus);
    if (same_clause(units_[left], units_[right])) return;  // Any word is near itself.
    pair.slots.back().slack = kNearbySlack;
    pair.weight = static_cast<float>(score * kNearbyBonus);
    bonus.alternatives.push_back(std::move(pair));
    note_alternative(bonus, "nearby", kNearbyBonus);
  }

  const SearchedFields& fields_;
  std::span<const Unit> units_;
  std::span<const Expansion> expansions_;
  const TermStatsCache& stats_;
  std::vector<double> weights_;  ///< of each unit
  TextPlan plan_;
  // Only for `notes`.
  std::string_view q_;
  std::optional<PlanNotes> notes_;
  std::vector<AlternativeNote> noted_alternatives_;
};

}  // namespace

std::vector<double> unit_idfs(std::span<const Unit> units, std::span<const Expansion> expansions,
                              const TermStatsCache& stats) {
  std::vector<double> idfs(units.size());
  for (std::size_t unit = 0; unit < units.size(); ++unit)
    idfs[unit] = idf_of(unit, expansions, stats.sizes()->documents);
  return idfs;
}

TextPlan write_clauses(const SearchedFields& fields, std::span<const Unit> units, std::span<const Expansion> expansions,
                       WordMatch match, std::span<const std::size_t> dropped, const TermStatsCache& stats) {
  return ClauseWriter(fields, units, expansions, stats).write(match, dropped);
}

PlanNotes note_clauses(const SearchedFields& fields, std::span<const Unit> units, std::span<const Expansion> expansions,
                       const TermStatsCache& stats, std::string_view q) {
  return ClauseWriter(fields, units, expansions, stats).notes(q);
}

}  // namespace freshet::rewrite

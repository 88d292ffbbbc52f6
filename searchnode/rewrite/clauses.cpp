#include "searchnode/rewrite/clauses.h"

#include <algorithm>
#include <cmath>

#include "searchnode/rewrite/ranking.h"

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

bool same_clause(const Unit& a, const Unit& b) {
  return a.quoted == b.quoted && a.excluded == b.excluded && a.prefix == b.prefix &&
         std::ranges::equal(a.words, b.words, {}, &Word::term, &Word::term);
}

/// Adds the terms that may stand for the piece in a field.
void widen(TextPlan::Slot& slot, const Piece& piece, FieldIndex field) {
  for (const FoundTerm& found_term : in_field(piece.found_terms, field)) {
    const std::string& term = piece.match == Piece::Match::forms ? found_term.text : piece.text;
    if (std::ranges::find(slot.terms, term) == slot.terms.end()) slot.terms.push_back(term);
    slot.prefix = slot.prefix || piece.match == Piece::Match::prefix;
  }
}

class ClauseWriter {
 public:
  ClauseWriter(const Collection& collection, std::span<const Unit> units, std::span<const Expansion> expansions,
               const TermStatsCache& stats)
      : collection_(collection), units_(units), expansions_(expansions), stats_(stats) {
    for (std::size_t unit = 0; unit < units.size(); ++unit) {
      worths_.push_back(std::pow(rarity_of(unit), kIdfExponent));
    }
  }

  TextPlan write(WordMatch match) const {
    TextPlan plan{.fields = field_scoring(stats_.fields(), *stats_.sizes())};
    plan.clauses.reserve(2 * units_.size());
    for (std::size_t unit = 0; unit < units_.size(); ++unit) {
      // A word that is typed twice counts once.
      const auto is_same = [&](const Unit& other) { return same_clause(other, units_[unit]); };
      if (std::ranges::any_of(units_.first(unit), is_same)) continue;
      plan.clauses.push_back(clause_of(unit, match));
    }
    for (std::size_t unit = 0; unit + 1 < units_.size(); ++unit) {
      TextPlan::Clause bonus = bonus_after(unit);
      if (!bonus.alternatives.empty()) plan.clauses.push_back(std::move(bonus));
    }
    return plan;
  }

 private:
  /// All expansions of a unit share one idf, so that an unusual spelling is not taken for a telling word.
  double rarity_of(std::size_t unit) const {
    const std::uint64_t documents = stats_.sizes()->documents;
    double least = 0;
    for (const Expansion& expansion : expansions_) {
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

  TextPlan::Clause clause_of(std::size_t unit, WordMatch match) const {
    TextPlan::Clause clause{.role = units_[unit].excluded     ? TextPlan::Role::excluded
                                    : match == WordMatch::all ? TextPlan::Role::required
                                                              : TextPlan::Role::optional};
    for (const Expansion& expansion : expansions_) {
      bool wanted = false;
      for (std::size_t covered = expansion.first; covered <= expansion.last; ++covered) {
        wanted = wanted || covered == unit || same_clause(units_[covered], units_[unit]);
      }
      if (!wanted) continue;
      for (const FieldIndex field : stats_.fields()) add_reading(expansion, field, worths_[unit], clause);
    }
    return clause;
  }

  /// As written, and for less in its other forms.
  void add_reading(const Expansion& expansion, FieldIndex field, double worth, TextPlan::Clause& clause) const {
    TextPlan::Alternative loose{.field = field};
    bool has_exact = true;
    bool has_others = false;
    for (const Piece& piece : expansion.pieces) {
      TextPlan::Slot slot{.offset = loose.slots.empty() ? 0 : loose.slots.back().offset + 1 + piece.gap};
      widen(slot, piece, field);
      if (slot.terms.empty()) return;
      has_exact = has_exact && std::ranges::find(slot.terms, piece.text) != slot.terms.end();
      has_others = has_others || slot.terms.size() > 1 || slot.terms.front() != piece.text;
      loose.slots.push_back(std::move(slot));
    }
    const double score = worth * expansion.weight * collection_.fields[field].weight;
    loose.constant = is_unfinished(expansion);
    const auto weigh = [&](double share) {
      return loose.constant ? static_cast<float>(score * share) : saturated(score * share);
    };
    loose.weight = weigh(has_others ? kOtherFormWeight : 1);
    if (has_exact && has_others) {
      TextPlan::Alternative exact = loose;
      exact.weight = weigh(1);
      for (std::size_t i = 0; i < exact.slots.size(); ++i) exact.slots[i].terms = {expansion.pieces[i].text};
      clause.alternatives.push_back(std::move(exact));
    }
    clause.alternatives.push_back(std::move(loose));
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

  TextPlan::Clause bonus_after(std::size_t unit) const {
    TextPlan::Clause bonus{.role = TextPlan::Role::bonus};
    if (units_[unit].excluded || units_[unit + 1].excluded || same_clause(units_[unit], units_[unit + 1])) return bonus;
    const double mean = (worths_[unit] + worths_[unit + 1]) / 2;
    for (const FieldIndex field : stats_.fields()) {
      const double score = mean * collection_.fields[field].weight;
      add_neighbours(unit, field, score, bonus);
      // What stands for both units at once is as close as they can be.
      for (const Expansion& expansion : expansions_) {
        if (expansion.covers(unit) && expansion.covers(unit + 1))
          add_reading(expansion, field, mean * kAdjacentBonus, bonus);
      }
    }
    return bonus;
  }

  void add_neighbours(std::size_t unit, FieldIndex field, double score, TextPlan::Clause& bonus) const {
    TextPlan::Alternative pair{.field = field, .weight = static_cast<float>(score * kAdjacentBonus), .constant = true};
    pair.slots.reserve(2);
    pair.slots.push_back(edge_of(unit, field, false));
    pair.slots.push_back(edge_of(unit + 1, field, true));
    if (pair.slots.front().terms.empty() || pair.slots.back().terms.empty()) return;
    pair.slots.back().offset = 1;
    bonus.alternatives.push_back(pair);
    pair.slots.back().slack = kNearbySlack;
    pair.weight = static_cast<float>(score * kNearbyBonus);
    bonus.alternatives.push_back(std::move(pair));
  }

  const Collection& collection_;
  std::span<const Unit> units_;
  std::span<const Expansion> expansions_;
  const TermStatsCache& stats_;
  std::vector<double> worths_;  ///< of each unit
};

}  // namespace

TextPlan write_clauses(const Collection& collection, std::span<const Unit> units, std::span<const Expansion> expansions,
                       WordMatch match, const TermStatsCache& stats) {
  return ClauseWriter(collection, units, expansions, stats).write(match);
}

}  // namespace freshet::rewrite

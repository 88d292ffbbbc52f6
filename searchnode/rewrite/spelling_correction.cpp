#include "searchnode/rewrite/spelling_correction.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "searchnode/analysis/spellings.h"
#include "searchnode/analysis/word_breaks.h"
#include "searchnode/rewrite/expansion_list.h"
#include "searchnode/rewrite/ranking.h"

namespace freshet::rewrite {
namespace {

/// Each half of a word that is cut in two must mean something by itself.
constexpr std::size_t kShortestHalf = 3;

/// Never where no pair is known: that is a name which is not on offer, and its characters alone mean something else.
void append_loosened_run(const Unit& run, TermStatsCache& stats, std::vector<Unit>& units) {
  std::vector<std::size_t> seams;
  for (std::size_t at = 1; at < run.words.size(); ++at) {
    const std::string pair = run.words[at - 1].term + run.words[at].term;
    if (find_variants(stats, TermLookup::Kind::term, pair).empty()) seams.push_back(at);
  }
  if (seams.size() + 1 == run.words.size()) seams.clear();
  units.push_back({.words = {run.words.front()}});
  for (std::size_t at = 1; at < run.words.size(); ++at) {
    const std::size_t shorter_part = std::min(units.back().words.size(), run.words.size() - at);
    if (std::ranges::binary_search(seams, at) &&
        shorter_part >= analysis::shortest_word(run.words[at - 1].term, run.words[at].term)) {
      units.emplace_back();
    }
    units.back().words.push_back(run.words[at]);
  }
}

/// Whether some document is sure to match the unit, as far as its words go. A split is only a guess until counted.
bool is_found(std::size_t unit, std::span<const Expansion> expansions, TermStatsCache& stats) {
  const auto is_guess = [](const Expansion& expansion) {
    return expansion.source == Expansion::Source::split || expansion.source == Expansion::Source::abbreviation;
  };
  if (std::ranges::any_of(expansions, [&](const Expansion& one) { return one.covers(unit) && !is_guess(one); }))
    return true;
  bool found = false;
  for (const Expansion& expansion : expansions) {
    if (!expansion.covers(unit) || expansion.source != Expansion::Source::split) continue;
    std::string phrase;
    for (const Piece& piece : expansion.pieces) phrase.append(phrase.empty() ? "" : " ").append(piece.text);
    found = !stats.find(TermLookup::Kind::phrase, phrase).empty() || found;
  }
  return found;
}

struct Candidate {
  int typos = 0;
  std::uint64_t documents = 0;
};

std::map<std::string_view, Candidate> candidates_for(const std::string& word, TermStatsCache& stats) {
  std::map<std::string_view, Candidate> candidates;
  if (analysis::typos_allowed(word) == 0) return candidates;
  for (const FoundTerm& found_term : stats.find(TermLookup::Kind::spellings, word)) {
    if (found_term.text == word) continue;
    Candidate& candidate = candidates[found_term.text];
    candidate = {analysis::typos_between(word, found_term.text), std::max(candidate.documents, found_term.documents)};
  }
  return candidates;
}

/// Those that at least `fewest` documents have.
void add_near_spellings(Word& word, std::uint64_t fewest, TermStatsCache& stats) {
  for (const auto& [term, candidate] : candidates_for(word.term, stats)) {
    if (candidate.documents < fewest) continue;
    word.spellings.push_back({std::string(term), kNearSpellingWeight / candidate.typos});
  }
}

/// Of spellings that are equally near, the commonest is the likeliest.
void add_nearest_spellings(Word& word, TermStatsCache& stats) {
  const auto candidates = candidates_for(word.term, stats);
  Candidate best{.typos = analysis::typos_allowed(word.term)};
  for (const auto& [term, candidate] : candidates) {
    if (candidate.typos < best.typos || (candidate.typos == best.typos && candidate.documents > best.documents)) {
      best = candidate;
    }
  }
  for (const auto& [term, candidate] : candidates) {
    if (candidate.typos != best.typos) continue;
    const double share = static_cast<double>(candidate.documents) / static_cast<double>(best.documents);
    word.spellings.push_back({std::string(term), kCorrectionWeight * std::pow(share, kCommonSpellingEffect)});
  }
}

void add_beginnings(Word& word, TermStatsCache& stats) {
  if (analysis::typos_allowed(word.term) == 0) return;
  for (const FoundTerm& found_term : stats.find(TermLookup::Kind::beginnings, word.term)) {
    if (std::ranges::find(word.beginnings, found_term.text) == word.beginnings.end())
      word.beginnings.push_back(found_term.text);
  }
}

/// Where `word` is cut into the two commonest words, or 0.
std::size_t best_cut(std::string_view word, TermStatsCache& stats) {
  std::size_t best = 0;
  std::uint64_t most = 0;
  if (!analysis::can_split(word)) return best;
  for (std::size_t cut = kShortestHalf; cut + kShortestHalf <= word.size(); ++cut) {
    if (!analysis::starts_character(word[cut])) continue;
    const std::uint64_t left = doc_freq(stats.find(TermLookup::Kind::term, word.substr(0, cut)));
    const std::uint64_t right = doc_freq(stats.find(TermLookup::Kind::term, word.substr(cut)));
    if (std::min(left, right) > most) {
      most = std::min(left, right);
      best = cut;
    }
  }
  return best;
}

/// For a unit that finds nothing.
void append_corrected(Unit unit, TermStatsCache& stats, std::vector<Unit>& units) {
  for (Word& word : unit.words) {
    const bool unfinished = unit.prefix && &word == &unit.words.back();
    const bool begins_a_term = unfinished && !stats.find(TermLookup::Kind::prefix, word.term).empty();
    if (begins_a_term || !stats.find(TermLookup::Kind::forms, word.term).empty()) continue;
    add_nearest_spellings(word, stats);
    if (unfinished) add_beginnings(word, stats);
    word.unknown_beginning = unfinished;
  }
  const Word& word = unit.words.front();
  const std::size_t cut = unit.words.size() == 1 ? best_cut(word.term, stats) : 0;
  const bool one_typo = !word.spellings.empty() && analysis::typos_between(word.term, word.spellings.front().term) == 1;
  if (cut == 0 || one_typo || !word.beginnings.empty()) {
    units.push_back(std::move(unit));
    return;
  }
  units.push_back({.words = {{.term = word.term.substr(0, cut), .begin = word.begin, .end = word.end}}});
  units.push_back({.words = {{.term = word.term.substr(cut), .begin = word.begin, .end = word.end, .cut_off = true}},
                   .prefix = unit.prefix});
}

bool is_correctable(const Unit& unit) {
  return unit.is_plain() && !unit.starred && !unit.stop_word && std::ranges::all_of(unit.words, [](const Word& word) {
           return word.kind == analysis::TokenKind::word && !word.has_signs();
         });
}

/// How many documents have a whole word that is so rare that it may be a typo all the same; 0 for any other unit.
std::uint64_t documents_if_rare(const Unit& unit, TermStatsCache& stats) {
  if (unit.words.size() > 1 || unit.prefix || !is_correctable(unit)) return 0;
  const std::uint64_t documents = doc_freq(stats.find(TermLookup::Kind::forms, unit.words.front().term));
  return documents * kRareWordOneIn <= stats.sizes()->documents ? documents : 0;
}

}  // namespace

bool loosen_units(std::vector<Unit>& units, TermStatsCache& stats) {
  const auto is_run = [](const Unit& unit) {
    return unit.is_plain() && unit.words.size() > 2 && unit.words.front().kind == analysis::TokenKind::character;
  };
  if (std::ranges::none_of(units, is_run)) return false;
  std::vector<Unit> loosened;
  for (const Unit& unit : units) {
    if (is_run(unit)) {
      append_loosened_run(unit, stats, loosened);
    } else {
      loosened.push_back(unit);
    }
  }
  if (stats.stats_request() != nullptr || loosened.size() == units.size()) return false;
  units = std::move(loosened);
  return true;
}

bool correct_units(std::vector<Unit>& units, std::span<const Expansion> expansions, TypoMode typos, WordMatch match,
                   TermStatsCache& stats) {
  std::vector<std::size_t> lost;
  for (std::size_t i = 0; i < units.size() && typos != TypoMode::off; ++i) {
    if (is_correctable(units[i]) && !is_found(i, expansions, stats)) lost.push_back(i);
  }
  const auto rare = [&](const Unit& unit) {
    return typos == TypoMode::fallback && match == WordMatch::any ? documents_if_rare(unit, stats) : 0;
  };
  if (lost.empty() && typos != TypoMode::always && std::ranges::none_of(units, rare)) return false;
  std::vector<Unit> corrected;
  for (std::size_t i = 0; i < units.size(); ++i) {
    if (std::ranges::binary_search(lost, i)) {
      append_corrected(units[i], stats, corrected);
      continue;
    }
    Unit& unit = corrected.emplace_back(units[i]);
    if (const std::uint64_t documents = rare(unit))
      add_near_spellings(unit.words.front(), documents * kCommonerSpellingFactor, stats);
    if (typos != TypoMode::always || !is_correctable(unit)) continue;
    for (Word& word : unit.words) add_near_spellings(word, 1, stats);
  }
  if (stats.stats_request() != nullptr) return false;
  units = std::move(corrected);
  return true;
}

std::vector<Interpretation::Change> corrections_of(std::span<const Unit> units, std::string_view q) {
  std::vector<Interpretation::Change> corrections;
  const Word* before = nullptr;
  for (const Unit& unit : units) {
    for (const Word& word : unit.words) {
      const auto best = std::ranges::max_element(word.spellings, {}, &Spelling::weight);
      std::string meant;
      if (word.cut_off && before != nullptr) {
        meant = before->term + ' ' + word.term;
      } else if (best != word.spellings.end() && best->weight > kNearSpellingWeight) {
        meant = best->term;
      } else if (!word.beginnings.empty()) {
        meant = *std::ranges::max_element(word.beginnings, {}, &std::string::size);
      }
      if (!meant.empty()) corrections.push_back({word.begin, std::string(word.typed(q)), std::move(meant)});
      before = &word;
    }
  }
  return corrections;
}

}  // namespace freshet::rewrite

#include "searchnode/query/plan/revisions.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "searchnode/query/plan/ranking.h"
#include "searchnode/query/plan/spellings.h"
#include "searchnode/text/word_breaks.h"

namespace freshet::plan {
namespace {

/// Each half of a word that is cut in two must mean something by itself.
constexpr std::size_t kShortestHalf = 3;

/// Never where no pair is known: that is a name which is not on offer, and its characters alone mean something else.
void append_loosened_run(const Unit& run, Knowledge& knowledge, std::vector<Unit>& units) {
  std::vector<std::size_t> seams;
  for (std::size_t at = 1; at < run.words.size(); ++at) {
    if (knowledge.find(Probe::Kind::term, run.words[at - 1].term + run.words[at].term).empty()) seams.push_back(at);
  }
  if (seams.size() + 1 == run.words.size()) seams.clear();
  units.push_back({.words = {run.words.front()}});
  for (std::size_t at = 1; at < run.words.size(); ++at) {
    const std::size_t shorter_part = std::min(units.back().words.size(), run.words.size() - at);
    if (std::ranges::binary_search(seams, at) &&
        shorter_part >= text::shortest_word(run.words[at - 1].term, run.words[at].term)) {
      units.emplace_back();
    }
    units.back().words.push_back(run.words[at]);
  }
}

/// Whether some document is sure to match the unit, as far as its words go. A split is only a guess until counted.
bool is_found(std::size_t unit, std::span<const Reading> readings, Knowledge& knowledge) {
  const auto is_guess = [](const Reading& reading) {
    return reading.source == Reading::Source::split || reading.source == Reading::Source::abbreviation;
  };
  if (std::ranges::any_of(readings, [&](const Reading& one) { return one.covers(unit) && !is_guess(one); }))
    return true;
  bool found = false;
  for (const Reading& reading : readings) {
    if (!reading.covers(unit) || reading.source != Reading::Source::split) continue;
    std::string phrase;
    for (const Piece& piece : reading.pieces) phrase.append(phrase.empty() ? "" : " ").append(piece.text);
    found = !knowledge.find(Probe::Kind::phrase, phrase).empty() || found;
  }
  return found;
}

struct Candidate {
  int typos = 0;
  std::uint64_t documents = 0;
};

std::map<std::string_view, Candidate> candidates_for(const std::string& word, Knowledge& knowledge) {
  std::map<std::string_view, Candidate> candidates;
  if (typos_allowed(word) == 0) return candidates;
  for (const Finding& finding : knowledge.find(Probe::Kind::spellings, word)) {
    if (finding.text == word) continue;
    Candidate& candidate = candidates[finding.text];
    candidate = {typos_between(word, finding.text), std::max(candidate.documents, finding.documents)};
  }
  return candidates;
}

void add_near_spellings(Word& word, Knowledge& knowledge) {
  for (const auto& [term, candidate] : candidates_for(word.term, knowledge)) {
    word.spellings.push_back({std::string(term), kNearSpellingWeight / candidate.typos});
  }
}

/// Of spellings that are equally near, the commonest is the likeliest.
void add_nearest_spellings(Word& word, Knowledge& knowledge) {
  const auto candidates = candidates_for(word.term, knowledge);
  Candidate best{.typos = typos_allowed(word.term)};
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

void add_beginnings(Word& word, Knowledge& knowledge) {
  if (typos_allowed(word.term) == 0) return;
  for (const Finding& finding : knowledge.find(Probe::Kind::beginnings, word.term)) {
    if (std::ranges::find(word.beginnings, finding.text) == word.beginnings.end())
      word.beginnings.push_back(finding.text);
  }
}

/// Where `word` is cut into the two commonest words, or 0.
std::size_t best_cut(std::string_view word, Knowledge& knowledge) {
  std::size_t best = 0;
  std::uint64_t most = 0;
  if (!can_split(word)) return best;
  for (std::size_t cut = kShortestHalf; cut + kShortestHalf <= word.size(); ++cut) {
    if (!starts_character(word[cut])) continue;
    const std::uint64_t left = frequency(knowledge.find(Probe::Kind::term, word.substr(0, cut)));
    const std::uint64_t right = frequency(knowledge.find(Probe::Kind::term, word.substr(cut)));
    if (std::min(left, right) > most) {
      most = std::min(left, right);
      best = cut;
    }
  }
  return best;
}

/// For a unit that finds nothing.
void append_corrected(Unit unit, Knowledge& knowledge, std::vector<Unit>& units) {
  for (Word& word : unit.words) {
    const bool unfinished = unit.prefix && &word == &unit.words.back();
    const bool begins_a_term = unfinished && !knowledge.find(Probe::Kind::prefix, word.term).empty();
    if (begins_a_term || !knowledge.find(Probe::Kind::forms, word.term).empty()) continue;
    add_nearest_spellings(word, knowledge);
    if (unfinished) add_beginnings(word, knowledge);
    word.unknown_beginning = unfinished;
  }
  const Word& word = unit.words.front();
  const std::size_t cut = unit.words.size() == 1 ? best_cut(word.term, knowledge) : 0;
  const bool one_typo = !word.spellings.empty() && typos_between(word.term, word.spellings.front().term) == 1;
  if (cut == 0 || one_typo || !word.beginnings.empty()) {
    units.push_back(std::move(unit));
    return;
  }
  units.push_back({.words = {{.term = word.term.substr(0, cut)}}});
  units.push_back({.words = {{.term = word.term.substr(cut)}}, .prefix = unit.prefix});
}

bool is_correctable(const Unit& unit) {
  return unit.is_plain() && !unit.starred && std::ranges::all_of(unit.words, [](const Word& word) {
           return word.kind == TokenKind::word && !word.has_signs();
         });
}

}  // namespace

bool loosen_units(std::vector<Unit>& units, Knowledge& knowledge) {
  const auto is_run = [](const Unit& unit) {
    return unit.is_plain() && unit.words.size() > 2 && unit.words.front().kind == TokenKind::character;
  };
  if (std::ranges::none_of(units, is_run)) return false;
  std::vector<Unit> loosened;
  for (const Unit& unit : units) {
    if (is_run(unit)) {
      append_loosened_run(unit, knowledge, loosened);
    } else {
      loosened.push_back(unit);
    }
  }
  if (knowledge.question() != nullptr || loosened.size() == units.size()) return false;
  units = std::move(loosened);
  return true;
}

bool correct_units(std::vector<Unit>& units, std::span<const Reading> readings, TypoMode typos, Knowledge& knowledge) {
  std::vector<std::size_t> lost;
  for (std::size_t i = 0; i < units.size() && typos != TypoMode::off; ++i) {
    if (is_correctable(units[i]) && !is_found(i, readings, knowledge)) lost.push_back(i);
  }
  if (lost.empty() && typos != TypoMode::always) return false;
  std::vector<Unit> corrected;
  for (std::size_t i = 0; i < units.size(); ++i) {
    if (std::ranges::binary_search(lost, i)) {
      append_corrected(units[i], knowledge, corrected);
      continue;
    }
    Unit& unit = corrected.emplace_back(units[i]);
    if (typos != TypoMode::always || !is_correctable(unit)) continue;
    for (Word& word : unit.words) add_near_spellings(word, knowledge);
  }
  if (knowledge.question() != nullptr) return false;
  units = std::move(corrected);
  return true;
}

}  // namespace freshet::plan

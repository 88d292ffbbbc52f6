// The other ways to write a run of Chinese, Japanese or Korean characters.

#include "searchnode/analysis/hidden_terms.h"
#include "searchnode/analysis/scripts.h"
#include "searchnode/rewrite/expansion_list.h"
#include "searchnode/rewrite/ranking.h"

namespace freshet::rewrite {
namespace {

constexpr std::size_t kLongestName = 16;
/// In shorter words a long vowel makes the difference: ビール is beer, and ビル a building.
constexpr std::size_t kCharactersBeforeOptionalVowel = 3;

/// `ルイヴィトン` as `ルイ・ヴィトン`. Where a document parts two characters, it lacks their pair.
void add_parted_runs(ExpansionList& list, std::size_t unit) {
  const Unit& run = list.units()[unit];
  for (std::size_t at = 1; at + 2 < run.words.size(); ++at) {
    list.add({Expansion::Source::typed, replaced(pieces_of(run), at, {run.words[at].term, Piece::Match::variants}),
              kRespacedWeight, unit, unit});
  }
}

/// `プリンター` as `プリンタ`.
void add_short_vowels(ExpansionList& list, std::size_t unit) {
  const Unit& run = list.units()[unit];
  for (std::size_t at = kCharactersBeforeOptionalVowel; at < run.words.size(); ++at) {
    if (run.words[at].term != "ー") continue;
    Unit shorter = run;
    shorter.words.erase(shorter.words.begin() + static_cast<std::ptrdiff_t>(at));
    list.add({Expansion::Source::joined, pieces_of(shorter), kOtherFormWeight, unit, unit});
  }
}

/// `운ㄷ` and `운도` as `운동`, and `갑` as `가방`: the last syllable may get more keys, or give its last to the next.
void add_unfinished_syllables(ExpansionList& list, std::size_t unit) {
  const Unit& run = list.units()[unit];
  const std::string& last = run.words.back().term;
  const std::string keys = analysis::keystrokes_of(last);
  if (keys.empty()) return;
  Unit finished = run;
  finished.words.pop_back();
  const auto add = [&](std::string_view next_keys) {
    Pieces pieces = pieces_of(finished);
    pieces.push_back({analysis::hidden_term(analysis::Hidden::keystrokes, next_keys), Piece::Match::prefix});
    list.add({Expansion::Source::part, std::move(pieces), kCompletionWeight, unit, unit});
  };
  add(keys);
  if (std::string open = analysis::without_last_consonant(last); !open.empty()) {
    finished.words.push_back({.term = std::move(open), .kind = analysis::TokenKind::character, .attached = true});
    add(keys.substr(keys.size() - 1));
  }
}

}  // namespace

void expand_characters(ExpansionList& list, std::size_t unit) {
  const Unit& run = list.units()[unit];
  if (run.words.back().composing) add_unfinished_syllables(list, unit);
  if (run.starred || run.words.front().kind != analysis::TokenKind::character || run.words.size() > kLongestName)
    return;
  add_parted_runs(list, unit);
  add_short_vowels(list, unit);
}

}  // namespace freshet::rewrite

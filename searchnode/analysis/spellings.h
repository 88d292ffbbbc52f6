#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "searchnode/analysis/utf8.h"

// How words are misspelt. A typo is a letter added, dropped or changed, or two neighbours swapped.
namespace freshet::analysis {

/// Whether the term is letters that may be two words run together.
bool can_split(std::string_view term);

/// How many typos a word of this length may have: 0, 1 or 2.
int typos_allowed(std::string_view word);
int typos_between(std::string_view a, std::string_view b);

/// Finds the near spellings of a word in a sorted dictionary, skipping each beginning that cannot lead to one. Two
/// typos are allowed only if the first letter is right, which keeps the walk short. Not thread-safe.
class SpellingWalk {
 public:
  enum class Goal { terms, beginnings };

  struct Step {
    std::size_t matched = 0;  ///< the bytes of the term that are a near spelling: none, all, or a beginning
    std::string seek;         ///< no term before this one is of interest; if empty, the next may be
  };

  SpellingWalk(std::string_view word, int typos, Goal goal);

  /// Takes terms in any order, but is fastest when each shares a beginning with the one before.
  Step visit(std::string_view term);

 private:
  int budget() const;
  bool extend(char32_t letter);
  std::string after_dead_end(std::string_view alive, char32_t dead) const;

  std::u32string word_;
  int typos_;
  Goal goal_;
  std::u32string path_;    ///< the beginning that `rows_` describes
  std::vector<int> rows_;  ///< the edit distances, a row of `word_.size() + 1` for each length of the path
};

}  // namespace freshet::analysis

#include "searchnode/analysis/spellings.h"

#include <algorithm>
#include <numeric>

namespace freshet::analysis {
namespace {

constexpr std::size_t kLongestSplitBytes = 64;
constexpr std::ptrdiff_t kLettersForOneTypo = 4;
constexpr std::ptrdiff_t kLettersForTwoTypos = 7;

std::vector<int> first_row(std::u32string_view word) {
  std::vector<int> row(word.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  return row;
}

/// Computes the row for the last letter of `path` from those before it, and returns its least distance.
int compute_row(std::u32string_view word, std::u32string_view path, std::vector<int>& rows) {
  const std::size_t width = word.size() + 1;
  const std::size_t depth = path.size();
  rows.resize((depth + 1) * width);
  int* row = &rows[depth * width];
  const int* above = row - width;
  int least = row[0] = static_cast<int>(depth);
  for (std::size_t i = 1; i < width; ++i) {
    row[i] = std::min({row[i - 1] + 1, above[i] + 1, above[i - 1] + (word[i - 1] == path.back() ? 0 : 1)});
    if (i > 1 && depth > 1 && word[i - 2] == path.back() && word[i - 1] == path[depth - 2]) {
      row[i] = std::min(row[i], (above - width)[i - 2] + 1);
    }
    least = std::min(least, row[i]);
  }
  return least;
}

/// Sorts after every term that starts with `beginning`, as UTF-8 never has this byte.
std::string after_all_of(std::string_view beginning) {
  return std::string(beginning) + '\xFF';
}

}  // namespace

bool can_split(std::string_view term) {
  const bool letters = std::ranges::all_of(term, [](unsigned char c) { return c >= 'a'; });
  return term.size() >= 2 && term.size() <= kLongestSplitBytes && letters;
}

int typos_allowed(std::string_view word) {
  const std::ptrdiff_t letters = std::ranges::count_if(word, starts_character);
  return letters >= kLettersForTwoTypos ? 2 : letters >= kLettersForOneTypo ? 1 : 0;
}

int typos_between(std::string_view a, std::string_view b) {
  const std::u32string word = letters_of(a);
  std::vector<int> rows = first_row(word);
  std::u32string path;
  for (const char32_t letter : letters_of(b)) compute_row(word, path += letter, rows);
  return rows.back();
}

SpellingWalk::SpellingWalk(std::string_view word, int typos, Goal goal)
    : word_(letters_of(word)), typos_(typos), goal_(goal), rows_(first_row(word_)) {}

int SpellingWalk::budget() const {
  return !path_.empty() && word_.starts_with(path_.front()) ? typos_ : std::min(typos_, 1);
}

bool SpellingWalk::extend(char32_t letter) {
  path_ += letter;
  if (compute_row(word_, path_, rows_) <= budget()) return true;
  path_.pop_back();
  return false;
}

/// Where one letter is a dead end, so is every letter that the word does not have.
std::string SpellingWalk::after_dead_end(std::string_view alive, char32_t dead) const {
  char32_t next = 0;
  for (const char32_t letter : word_) {
    if (letter > dead && (next == 0 || letter < next)) next = letter;
  }
  if (next == 0) return after_all_of(alive);
  return std::string(alive) + utf8_of(next);
}

SpellingWalk::Step SpellingWalk::visit(std::string_view term) {
  bool near = false;
  for (std::size_t at = 0, depth = 0; at < term.size(); ++depth) {
    const std::size_t before = at;
    const char32_t letter = next_letter(term, at);
    if (depth >= path_.size() || path_[depth] != letter) {
      path_.resize(depth);
      // Digits and signs are never a typo away from a letter.
      if (letter < U'a' || !extend(letter)) {
        return {.seek = letter < U'a' ? std::string(term.substr(0, before)) + 'a'
                                      : after_dead_end(term.substr(0, before), letter)};
      }
    }
    near = rows_[(depth + 2) * (word_.size() + 1) - 1] <= budget();
    if (near && goal_ == Goal::beginnings) return {.matched = at, .seek = after_all_of(term.substr(0, at))};
  }
  return {.matched = near ? term.size() : 0};
}

}  // namespace freshet::analysis

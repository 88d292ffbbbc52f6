#include "common/runtime/near_miss.h"

#include <algorithm>
#include <cctype>

namespace freshet {
namespace {

/// Insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`, whatever their case.
std::size_t slips_between(std::string_view a, std::string_view b) {
  const auto same = [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); };
  std::vector slips(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      std::size_t& best = slips[i][j] = i + j;
      if (i == 0 || j == 0) continue;
      best = std::min({slips[i - 1][j] + 1, slips[i][j - 1] + 1, slips[i - 1][j - 1] + !same(a[i - 1], b[j - 1])});
      if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1])) {
        best = std::min(best, slips[i - 2][j - 2] + 1);
      }
    }
  }
  return slips.back().back();
}

}  // namespace

std::string did_you_mean(std::string_view typed, const std::vector<std::string_view>& names) {
  std::size_t too_many = typed.size() <= 4 ? 2 : 3;
  std::string hint;
  for (const std::string_view name : names) {
    if (typed.size() >= name.size() + too_many) continue;
    if (const std::size_t slips = slips_between(typed, name); slips < too_many) {
      too_many = slips;
      hint = "; did you mean \"" + std::string(name) + "\"?";
    }
  }
  return hint;
}

}  // namespace freshet

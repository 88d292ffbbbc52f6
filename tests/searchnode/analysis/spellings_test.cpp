#include "searchnode/analysis/spellings.h"

#include <random>
#include <set>

#include "tests/support/catch.h"

namespace freshet::plan {
namespace {

using Terms = std::set<std::string>;

std::string random_word(std::mt19937& random) {
  constexpr auto kLetters = std::to_array<std::string_view>({"a", "b", "d", "z", "ж"});
  std::string word;
  for (unsigned letters = 1 + random() % 7; letters > 0; --letters) word += kLetters[random() % kLetters.size()];
  return word;
}

Terms walked(const Terms& dictionary, analysis::SpellingWalk walk) {
  Terms near;
  for (auto term = dictionary.begin(); term != dictionary.end();) {
    const analysis::SpellingWalk::Step step = walk.visit(*term);
    if (step.matched > 0) near.insert(term->substr(0, step.matched));
    term = step.seek.empty() ? std::next(term) : dictionary.lower_bound(step.seek);
  }
  return near;
}

TEST_CASE("a typo is one letter added, dropped or changed, or two swapped") {
  for (const char* typed : {"cameras", "camra", "camora", "camrea"})
    CHECK(analysis::typos_between(typed, "camera") == 1);
  CHECK(analysis::typos_between("refridgerater", "refrigerator") == 2);
  CHECK(analysis::typos_between("книга", "кнгиа") == 1);
}

TEST_CASE("the walk finds what comparing with every term finds") {
  std::mt19937 random(3);
  Terms dictionary{"1", "ab1", "ab+"};
  while (dictionary.size() < 1000) dictionary.insert(random_word(random));
  for (int words = 0; words < 100; ++words) {
    const std::string word = random_word(random);
    const int typos = 1 + words % 2;
    Terms near;
    Terms beginnings;
    for (const std::string& term : dictionary) {
      const int allowed = term.front() == word.front() ? typos : 1;
      for (std::size_t end = 1; end <= term.size() && static_cast<unsigned char>(term[end - 1]) >= 'a'; ++end) {
        if (!analysis::starts_character(term[end]) || analysis::typos_between(word, term.substr(0, end)) > allowed)
          continue;
        if (end == term.size()) near.insert(term);
        const auto begins_it = [&](const std::string& shorter) { return term.starts_with(shorter); };
        if (std::ranges::none_of(beginnings, begins_it)) beginnings.insert(term.substr(0, end));
      }
    }
    INFO(word);
    REQUIRE(walked(dictionary, {word, typos, analysis::SpellingWalk::Goal::terms}) == near);
    REQUIRE(walked(dictionary, {word, typos, analysis::SpellingWalk::Goal::beginnings}) == beginnings);
  }
}

}  // namespace
}  // namespace freshet::plan

#include "searchnode/index/filtering/spellings.h"

#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <boost/container/small_vector.hpp>
#include <ranges>

#include "common/schema/keyword.h"

namespace freshet::index {
namespace {

/// The strings [first, end) of a sorted list, which share their first `depth` bytes: a node of the trie that it is.
struct Branch {
  Ordinal first = 0;
  Ordinal end = 0;
  std::size_t depth = 0;
};

using Branches = boost::container::small_vector<Branch, 4>;

/// Finds the strings that pass a test by walking down that trie, at the cost of a few binary searches.
template <typename Strings>
class SpellingFinder {
 public:
  SpellingFinder(const Filter& test, const Strings& strings, Ranges& found)
      : test_(test), strings_(strings), found_(found) {}

  void search(Branch root) {
    for (const Scalar& scalar : test_.values) {
      const std::string_view value = std::get<std::string>(scalar);
      if (test_.field.folded) {
        add(step(root, value.substr(0, identity_of(value).size() + 1)));
      } else if (spelling_of(value).size() == value.size()) {
        search_any_case(root, value);
      } else {
        search_collated(root, value);
      }
    }
  }

 private:
  void add(Branch branch) {
    if (branch.first != branch.end) {
      found_.push_back({branch.first, branch.end - 1});
    }
  }

  Branch step(Branch from, std::string_view bytes) const {
    const auto ordinals = std::views::iota(from.first, from.end);
    const auto next = [&](Ordinal one) { return strings_[one].substr(from.depth, bytes.size()); };
    const auto [first, end] = std::ranges::equal_range(ordinals, bytes, {}, next);
    return {static_cast<Ordinal>(from.first + (first - ordinals.begin())),
            static_cast<Ordinal>(from.first + (end - ordinals.begin())), from.depth + bytes.size()};
  }

  Branches step_any_case(const Branches& from, UChar32 letter) const {
    constexpr UChar32 kSigma = 0x3C3;
    constexpr UChar32 kFinalSigma = 0x3C2;
    const UChar32 folded = u_foldCase(letter, U_FOLD_CASE_DEFAULT);
    std::array cases{letter, folded, u_toupper(folded), u_totitle(folded), folded == kSigma ? kFinalSigma : letter};
    std::ranges::sort(cases);
    Branches reached;
    for (const UChar32 one : std::span(cases.begin(), std::unique(cases.begin(), cases.end()))) {
      std::array<char, U8_MAX_LENGTH> bytes{};
      std::size_t size = 0;
      U8_APPEND_UNSAFE(bytes, size, one);
      for (const Branch branch : from) {
        if (const Branch next = step(branch, {bytes.data(), size}); next.first != next.end) {
          reached.push_back(next);
        }
      }
    }
    return reached;
  }

  void search_any_case(Branch root, std::string_view value) {
    Branches branches{root};
    for (std::size_t at = 0; at < value.size() && !branches.empty();) {
      UChar32 letter = 0;
      U8_NEXT_OR_FFFD(value, at, value.size(), letter);
      branches = step_any_case(branches, letter);
    }
    for (const Branch branch : branches) {
      if (branch.first != branch.end && strings_[branch.first].size() == branch.depth) {
        add({branch.first, branch.first + 1});
      }
      if (test_.kind == Filter::Kind::under) {
        add(step(branch, kPathSeparator));
      }
    }
  }

  /// Case does not show in the first level of a sort key, which ends at a byte 1.
  void search_collated(Branch root, std::string_view normalized) {
    const Branch alike = step(root, normalized.substr(0, normalized.find('\1') + 1));
    for (Ordinal one = alike.first; one < alike.end; ++one) {
      search_any_case({one, one + 1, strings_[one].rfind('\0') + 1}, spelling_of(normalized));
    }
  }

  const Filter& test_;
  const Strings& strings_;
  Ranges& found_;
};

}  // namespace

Ranges passing_spellings(const Filter& test, const Dictionary& dictionary) {
  Ranges found;
  SpellingFinder finder(test, dictionary, found);
  finder.search({0, dictionary.sorted().size()});
  for (Ordinal added = dictionary.sorted().size(); added < dictionary.size(); ++added) {
    finder.search({added, added + 1});
  }
  return united(std::move(found));
}

Ranges passing_spellings(const Filter& test, const ListDocValues& lists, ListDocValues::Member member) {
  Ranges found;
  SpellingFinder(test, lists.entries(), found)
      .search({member.first_value, member.end, test.field.member.value_or("").size() + 1});
  return united(std::move(found));
}

}  // namespace freshet::index

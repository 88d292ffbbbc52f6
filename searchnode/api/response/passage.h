#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "searchnode/execute/deadline.h"
#include "searchnode/query/text_plan.h"

/// Choosing what a snippet shows.
namespace freshet::api {

/// In a marked text, these stand around each match. UTF-8 never uses them.
inline constexpr char kOpenMark = '\xFE';
inline constexpr char kCloseMark = '\xFF';

/// What stands between blanks. In Chinese and Japanese, two characters count as a word.
std::vector<std::string_view> words_of(std::string_view marked);

/// Where the best `length` of the marked `words` begin: those with most of the plan's clauses, then with most matches,
/// then the first. They begin with their sentence if that leaves no match out; else the matches stand in the middle.
std::size_t best_passage(const TextPlan& plan, const Field& field, const std::vector<std::string_view>& words,
                         std::size_t length, execute::Deadline& deadline);

}  // namespace freshet::api

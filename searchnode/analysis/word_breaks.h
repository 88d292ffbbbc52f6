#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace freshet::analysis {

/// Where a run of characters that is written without spaces is best cut into words: ascending byte offsets inside it.
/// Errs towards too few cuts, because a dictionary takes a name that it does not know apart.
std::vector<std::size_t> word_breaks(std::string_view run);

/// How many characters the words on either side need, for a cut between these two characters to be believable.
std::size_t shortest_word(std::string_view before, std::string_view after);

}  // namespace freshet::analysis

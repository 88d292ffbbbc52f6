#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace freshet::text {

/// Where a run of characters that is written without spaces is best cut into words: ascending byte offsets inside it.
/// Errs towards too few cuts, because a dictionary takes a name that it does not know apart.
std::vector<std::size_t> word_breaks(std::string_view run);

}  // namespace freshet::text

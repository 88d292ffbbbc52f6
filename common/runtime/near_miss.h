#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace freshet {

/// `; did you mean "price"?` if one of `names` is a slip of the hand away from `typed`, else nothing.
std::string did_you_mean(std::string_view typed, const std::vector<std::string_view>& names);

}  // namespace freshet

#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace freshet::analytics {

inline constexpr std::size_t kMaxCountedQueryBytes = 200;

/// The form in which a query is counted and suggested: in lower case and NFKC, with single spaces, none at its start,
/// and cut at `kMaxCountedQueryBytes`. A space at its end stays, since that is a keystroke. Takes any bytes.
std::string typed_form(std::string_view q);

/// Without that last space.
inline std::string_view counted_form(std::string_view typed) {
  return typed.substr(0, typed.size() - (typed.ends_with(' ') ? 1 : 0));
}

}  // namespace freshet::analytics

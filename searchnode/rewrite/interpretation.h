#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace freshet::rewrite {

/// Where a search did not take `q` as it was typed, for a page to show.
struct Interpretation {
  struct Change {
    std::uint32_t begin = 0;  ///< in `q`
    std::string typed;
    std::string replacement = {};
  };

  std::string q;  ///< empty if there is no change
  // Both in the order of `q`.
  std::vector<Change> corrections;
  std::vector<Change> dropped;

  /// `q` with each change's replacement.
  std::string with(std::span<const Change> changes) const;
};

}  // namespace freshet::rewrite

#pragma once

#include <span>
#include <vector>

#include "searchnode/index/storage/string_table.h"

namespace freshet::index {

/// Gathers the values that are still in use in the dictionaries of merged segments. It hashes a value once for each
/// source, not for each document.
class Renumbering {
 public:
  explicit Renumbering(std::size_t sources) : known_(sources) {}

  /// A provisional ordinal, which `finish` makes final.
  template <typename Strings>
  Ordinal take(std::uint32_t source, const Strings& strings, Ordinal old) {
    std::vector<Ordinal>& known = known_[source];
    if (known.empty()) {
      known.assign(strings.size(), kNoOrdinal);
    }
    if (known[old] == kNoOrdinal) {
      known[old] = used_.intern(strings[old]);
    }
    return known[old];
  }
  StringTable finish(std::vector<Ordinal>& ranks) const { return used_.sorted(ranks); }

 private:
  std::vector<std::vector<Ordinal>> known_;
  StringTable used_;
};

}  // namespace freshet::index

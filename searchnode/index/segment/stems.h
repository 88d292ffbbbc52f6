#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "searchnode/index/storage/string_table.h"

namespace freshet::index {

/// The stems of one table of terms. A term that is its own stem takes no entry.
class Stems {
 public:
  /// For the next term.
  void push_back(std::optional<std::string_view> stem);

  /// Empty for a term that is its own stem.
  std::optional<std::string_view> of(Ordinal term) const {
    return stem_of_[term] == kNoOrdinal ? std::nullopt : std::optional(stems_[stem_of_[term]]);
  }
  /// Calls `visit` with each of `terms` that has the stem.
  template <typename Visit>
  void for_each_form(const StringTable& terms, std::string_view stem, std::uint64_t hash, Visit visit) const {
    if (const Ordinal same = terms.find(stem, hash); same != kNoOrdinal && stem_of_[same] == kNoOrdinal) {
      visit(same);
    }
    const Ordinal entry = stems_.find(stem, hash);
    for (Ordinal term = entry == kNoOrdinal ? entry : last_form_[entry]; term != kNoOrdinal;
         term = form_before_[term]) {
      visit(term);
    }
  }

  std::size_t memory_bytes() const;
  void save(ArchiveWriter& out) const;
  void restore(ArchiveReader& in, std::uint32_t terms);

 private:
  void link(Ordinal stem);

  StringTable stems_;
  std::vector<Ordinal> stem_of_;      ///< by term
  std::vector<Ordinal> last_form_;    ///< by stem: where the chain of its terms begins
  std::vector<Ordinal> form_before_;  ///< by term
};

}  // namespace freshet::index

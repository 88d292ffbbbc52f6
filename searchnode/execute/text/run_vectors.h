#pragma once

#include <array>
#include <optional>

#include "searchnode/execute/index_names.h"
#include "searchnode/index/segment/text_index.h"

namespace freshet::execute {

/// A run of documents with their term vectors in one field at a time, for all the alternatives that are tested on it.
/// The vectors are gathered once, and a word that also stands in a phrase is looked for once.
class RunVectors {
 public:
  explicit RunVectors(Docs docs) : docs_(docs) {}

  Docs docs() const { return docs_; }
  bool has_gathered(const index::TextIndex& text) const { return text_ == &text; }
  /// The text has vectors.
  const index::TermVectors::Run& gather(const index::TextIndex& text);
  /// As `Run::find_positions`. Valid until the next call; `terms` must outlive this object.
  const std::uint32_t* positions_of(const index::TextIndex& text, std::span<const index::EntryRange> terms);

 private:
  struct Known {
    std::span<const index::EntryRange> terms;
    PerDoc<std::uint32_t> masks;
  };

  Docs docs_;
  const index::TextIndex* text_ = nullptr;
  std::optional<index::TermVectors::Run> run_;
  std::size_t looked_for_ = 0;
  std::array<Known, 6> known_;  ///< a ring
};

}  // namespace freshet::execute

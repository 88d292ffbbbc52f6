#pragma once

#include "searchnode/index/postings/postings.h"
#include "searchnode/index/storage/lazy.h"

namespace freshet::index {

/// The postings of a long list that are likely to score best, and what bounds all the others.
struct Champions {
  std::vector<DocId> docs;  ///< ascending
  Block rest;               ///< only `shortest` and `max_tf` are set
  /// For each of `rest.shortest`, the first of the others that is so short.
  std::array<DocId, 3> first_shortest = {};
};

/// What spares queries the reading of long posting lists. It is derived from the postings, and so is in no checkpoint.
/// Thread-safe.
class Shortcuts {
 public:
  Shortcuts() = default;
  explicit Shortcuts(const Postings& postings) : slots_(postings.blocks.size() / kLeastBlocks) {}

  /// Null for a short list.
  const Champions* champions(const Postings& postings, Ordinal term, std::span<const Length> lengths) const;
  /// A bit for each of `documents`. Null unless the term is common enough to be worth that memory.
  const Bits* bits(const Postings& postings, Ordinal term, DocId documents) const;

 private:
  /// Lists of so many blocks begin at least that far apart, which gives each a slot of its own.
  static constexpr std::size_t kLeastBlocks = 3;

  struct Slot {
    Lazy<Champions> champions;
    Lazy<Bits> bits;
  };

  const Slot* slot_of(const Postings& postings, Ordinal term) const;

  std::vector<Slot> slots_;
};

}  // namespace freshet::index

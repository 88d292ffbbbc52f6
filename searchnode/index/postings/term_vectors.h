#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "searchnode/index/postings/postings.h"

namespace freshet::index {

/// The terms of each short text in their order: the postings, turned around. Scoring a title then reads one cache line,
/// where it would unpack a block of every term's list, and a prefix is one range of terms however many it has. Derived
/// from the postings, and so in no checkpoint. Immutable.
///
/// An entry is a term above five bits of its position. A text's first entries stand at their positions, so that a
/// vector comparison gives a set of positions outright. Further terms at the same positions follow them.
class TermVectors {
 public:
  static constexpr unsigned kPositionBits = 5;
  /// A text with more terms has no vector, so that a set of positions is one word.
  static constexpr std::uint32_t kMaxEntries = 1 << kPositionBits;

  /// The vectors of a run of documents.
  class Run {
   public:
    /// Starts to bring them into the cache.
    Run(const TermVectors& vectors, Docs docs);

    /// Whether each has a vector. An empty text has none.
    bool is_complete() const { return complete_; }
    bool has(std::size_t i) const { return sizes_[i] != 0; }
    /// For each document, a bit for each position at which one of the terms stands.
    void find_positions(std::span<const EntryRange> terms, std::uint32_t* masks) const;

   private:
    const std::uint32_t* entries_;
    std::size_t count_;
    bool complete_ = true;
    PerDoc<std::uint32_t> starts_;
    PerDoc<std::uint8_t> sizes_;
    PerDoc<std::uint8_t> in_place_;
    // The vectors that are too long for one comparison, and where their second halves start.
    std::size_t long_count_ = 0;
    PerDoc<std::uint16_t> long_ones_;
    PerDoc<std::uint32_t> second_starts_;
  };

  TermVectors() = default;
  /// Stays empty for a small segment, and for a field in which most texts are long.
  TermVectors(const Postings& postings, std::span<const Length> lengths);

  /// The entries of the terms [first, end).
  static EntryRange entries_of(Ordinal first, Ordinal end) { return {first << kPositionBits, end << kPositionBits}; }

  bool empty() const { return heads_.empty(); }
  std::size_t memory_bytes() const { return bytes_of(heads_) + bytes_of(entries_); }

 private:
  static constexpr unsigned kCountBits = kPositionBits + 1;

  /// For each document, where its entries start, above `kCountBits` that say how many stand at their positions. One
  /// more ends the last.
  std::vector<std::uint32_t> heads_;
  std::vector<std::uint32_t> entries_;
};

}  // namespace freshet::index

#pragma once

#include <algorithm>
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
  /// A text with more terms or positions has no vector, so that a set of positions is one word.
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
  std::size_t memory_bytes() const { return bytes_of(heads_) + bytes_of(entries_) + bytes_of(long_texts_); }

  /// Whether `for_each_pair` knows every text: those that have no vector are few.
  bool knows_pairs() const { return knows_pairs_; }
  std::size_t entries() const { return entries_.size() + long_texts_.size(); }
  /// Starts to bring the documents' vectors into the cache.
  void prefetch(Docs docs) const;
  /// Calls `visit` with each term that directly follows this one in the document.
  template <typename Visit>
  void for_each_next(DocId doc, Ordinal term, Visit visit) const {
    const std::span<const std::uint32_t> own = vector_of(doc);
    std::uint32_t positions = 0;
    for (const std::uint32_t entry : own)
      positions |= (entry >> kPositionBits == term ? 2U : 0U) << entry % kMaxEntries;
    for (const std::uint32_t entry : own) {
      if ((positions >> entry % kMaxEntries & 1) != 0) visit(entry >> kPositionBits);
    }
    if (!own.empty()) return;
    for_each_pair(doc, [&](Ordinal left, Ordinal right) {
      if (left == term) visit(right);
    });
  }
  /// Calls `visit(left, right)` wherever one term directly follows another in the document.
  template <typename Visit>
  void for_each_pair(DocId doc, Visit visit) const {
    const std::span<const std::uint32_t> own = vector_of(doc);
    const std::uint32_t size = own.size();
    const std::uint32_t in_place = heads_[doc] % (1 << kCountBits);
    for (std::uint32_t i = 1; i < in_place; ++i) visit(own[i - 1] >> kPositionBits, own[i] >> kPositionBits);
    for (std::uint32_t further = in_place; further < size; ++further) {
      const Ordinal term = own[further] >> kPositionBits;
      const std::uint32_t position = own[further] % kMaxEntries;
      if (position - 1 < in_place) visit(own[position - 1] >> kPositionBits, term);
      if (position + 1 < in_place) visit(term, own[position + 1] >> kPositionBits);
      for (std::uint32_t other = in_place; other < size; ++other) {
        if (own[other] % kMaxEntries == position + 1) visit(term, own[other] >> kPositionBits);
      }
    }
    if (size != 0) return;
    const std::span<const Token> text = std::ranges::equal_range(long_texts_, doc, {}, &Token::doc);
    for (auto left = text.begin(); left != text.end(); ++left) {
      for (auto right = left + 1; right != text.end() && right->position <= left->position + 1; ++right) {
        if (right->position != left->position) visit(left->term, right->term);
      }
    }
  }

 private:
  static constexpr unsigned kCountBits = kPositionBits + 1;

  struct Token {
    DocId doc = 0;
    std::uint32_t position = 0;
    Ordinal term = 0;

    auto operator<=>(const Token&) const = default;
  };

  std::span<const std::uint32_t> vector_of(DocId doc) const {
    return {&entries_[heads_[doc] >> kCountBits], &entries_[heads_[doc + 1] >> kCountBits]};
  }

  /// For each document, where its entries start, above `kCountBits` that say how many stand at their positions. One
  /// more ends the last.
  std::vector<std::uint32_t> heads_;
  std::vector<std::uint32_t> entries_;
  std::vector<Token> long_texts_;  ///< in order; empty unless `knows_pairs_`
  bool knows_pairs_ = false;
};

}  // namespace freshet::index

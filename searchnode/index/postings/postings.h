#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "searchnode/index/storage/archive.h"
#include "searchnode/index/storage/doc_id.h"
#include "searchnode/index/storage/kernels.h"

namespace freshet::index {

inline constexpr std::uint32_t kBlockSize = 128;

/// The number of positions in a document's field, capped.
using Length = std::uint16_t;

/// Up to `kBlockSize` documents of one term. Its words hold their gaps, then each tf less one, then all positions.
struct Block {
  DocId first = 0;
  DocId last = 0;
  std::uint32_t offset = 0;  ///< of its words
  std::uint8_t count = 0;
  std::uint8_t doc_bits = 0;
  std::uint8_t tf_bits = 0;
  std::uint8_t position_bits = 0;
  /// What bounds the block's scores under any statistics: the shortest field in which the term stands once, twice, and
  /// more often (0: none; capped at 255), and the greatest tf (255: any).
  std::array<std::uint8_t, 3> shortest = {};
  std::uint8_t max_tf = 0;
};

struct Occurrence {
  DocId doc = 0;
  std::uint32_t position = 0;

  auto operator<=>(const Occurrence&) const = default;
};

/// The posting lists of one field in one segment. Immutable.
struct Postings {
  struct List {
    std::uint32_t first_block = 0;
    std::uint32_t before = 0;  ///< postings in the lists before this one
    DocId first_doc = 0;
  };

  std::vector<List> lists;  ///< by term, and one more that ends the last
  std::vector<Block> blocks;
  std::vector<std::uint32_t> words;

  std::span<const Block> blocks_of(Ordinal term) const {
    return {blocks.data() + lists[term].first_block, blocks.data() + lists[term + 1].first_block};
  }
  /// In the lists of the terms [from, to), deleted documents included.
  std::uint32_t count(Ordinal from, Ordinal to) const { return lists[to].before - lists[from].before; }

  /// `out` needs room for `kBlockSize`.
  void docs_of(const Block& block, DocId* out) const {
    unpack_docs(&words[block.offset], block.doc_bits, block.count, block.first, out);
  }
  /// Of the block's `i`th document.
  std::uint32_t tf(const Block& block, std::size_t i) const {
    if (block.tf_bits == 0) {
      return 1;
    }
    return 1 + unpack_one(&words[block.offset + packed_words(block.count, block.doc_bits)], block.tf_bits, i);
  }
  /// How many positions the block's first `i` documents have.
  std::size_t positions_before(const Block& block, std::size_t i) const;
  /// The `i`th of all positions in the block.
  std::uint32_t position(const Block& block, std::size_t i) const {
    const std::size_t skipped = packed_words(block.count, block.doc_bits) + packed_words(block.count, block.tf_bits);
    return unpack_one(&words[block.offset + skipped], block.position_bits, i);
  }
  /// Calls `visit(doc, tf)` with each of a term's postings, in order.
  template <typename Visit>
  void for_each(Ordinal term, Visit visit) const {
    std::array<DocId, kBlockSize> docs;
    for (const Block& block : blocks_of(term)) {
      docs_of(block, docs.data());
      for (std::size_t i = 0; i < block.count; ++i) visit(docs[i], tf(block, i));
    }
  }
  /// Appends all of a term's occurrences, in order.
  void list_occurrences(Ordinal term, std::vector<Occurrence>& out) const;

  std::size_t memory_bytes() const { return bytes_of(lists) + bytes_of(blocks) + bytes_of(words); }
  void save(ArchiveWriter& out) const;
  void restore(ArchiveReader& in, std::uint32_t terms, DocId documents);
};

/// Packs one list after the other. `lengths`, by document, must outlive it.
class PostingsWriter {
 public:
  explicit PostingsWriter(std::span<const Length> lengths) : lengths_(lengths) {}

  /// At least one, ordered by document and position. Returns the number of documents.
  std::uint32_t add_list(std::span<const Occurrence> occurrences);
  Postings finish() &&;

 private:
  /// Returns how many occurrences it took.
  std::size_t add_block(std::span<const Occurrence> occurrences);

  std::span<const Length> lengths_;
  Postings postings_;
  std::uint32_t count_ = 0;
  std::vector<std::uint32_t> positions_;
};

}  // namespace freshet::index

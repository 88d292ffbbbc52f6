#pragma once

#include <memory>
#include <span>
#include <vector>

#include "searchnode/index/postings/postings.h"

namespace freshet::index {

/// Reads one posting list for runs of documents, unpacking only the blocks that a run falls into. It moves both ways,
/// and fastest in small steps forward.
class PostingCursor {
 public:
  PostingCursor(const Postings& postings, Ordinal term);

  Ordinal term() const { return term_; }
  /// The blocks that may hold a document of [from, to).
  std::span<const Block> blocks(DocId from, DocId to);
  /// The end of the `count`th block from `from` on; past all documents if the list ends there.
  DocId horizon(DocId from, std::size_t count);

  /// Appends the documents in [from, to).
  void list(DocId from, DocId to, std::vector<DocId>& out);
  /// Adds the term's frequency in each of `docs`, which ascend, to `tfs`.
  void add_frequencies(Docs docs, std::uint32_t* tfs);
  /// Sets the lowest bit of `found` for those of `docs` that hold the term.
  void add_presence(Docs docs, std::uint32_t* found);
  /// Appends, in order, where the term stands in `docs`.
  void add_occurrences(Docs docs, std::vector<Occurrence>& out);

 private:
  /// Moves to the first block that ends at or after `doc`. False if there is none.
  bool seek(DocId doc);
  /// The present block's documents.
  Docs unpack();
  /// Whether the list is one block, and so short that it is better looked for in `docs` than they in it.
  bool is_much_shorter(Docs docs) const;
  /// Moves to each block that some of `docs` fall into. `visit` gets the place of the first of those in `docs`, and the
  /// index in the block, or `kAbsent`, of each.
  template <typename Visit>
  void for_each_block(Docs docs, Visit visit);

  const Postings* postings_;
  Ordinal term_;
  const Block* begin_;
  const Block* end_;
  const Block* block_;
  const Block* unpacked_ = nullptr;
  std::unique_ptr<DocId[]> docs_;  ///< of `unpacked_`. Most cursors never unpack a block.
};

}  // namespace freshet::index

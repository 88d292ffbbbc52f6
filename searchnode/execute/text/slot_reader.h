#pragma once

#include <boost/container/small_vector.hpp>
#include <memory>
#include <vector>

#include "searchnode/execute/text/prefix_terms.h"
#include "searchnode/execute/text/run_vectors.h"
#include "searchnode/query/text_plan.h"

namespace freshet::execute {

/// The terms of one slot in one segment, read as one posting list. Wherever a reader takes `Docs`, they ascend and are
/// at most `kRunSize`.
class SlotReader {
 public:
  SlotReader(const index::TextIndex& text, const TextPlan::Slot& slot, Deadline& deadline);

  const TextPlan::Slot& slot() const { return *slot_; }
  /// The number of postings; 0 if the segment has none of the terms.
  std::size_t cost() const { return cost_; }
  /// One for each term, or none for a prefix of many.
  std::span<index::PostingCursor> cursors() { return {cursors_.data(), cursors_.size()}; }

  /// The end of a window that begins at `from` and holds about so many postings, of each term.
  DocId horizon(DocId from, std::size_t postings);
  /// Appends the documents in [from, to), term by term.
  void list(DocId from, DocId to, std::vector<DocId>& out);
  /// Whether term vectors beat the postings for these documents. Not so where one block holds many of them.
  bool prefers_vectors(Docs docs);
  /// The same where they may have been gathered already.
  bool prefers_vectors(const RunVectors& run);
  /// The terms, as term vectors hold them.
  std::span<const index::EntryRange> entries() const { return {entries_.data(), entries_.size()}; }
  /// Whether every term has a bitmap, which tells its presence more quickly still.
  bool has_bitmaps() const;
  /// Whether it has every term that the other has.
  bool includes(const SlotReader& other) const;

  void add_presence(Docs docs, std::uint32_t* found);
  /// Adds to each no less than the number of its occurrences, and exactly that where it is below 2 or the slot has one
  /// term. Two terms may stand at one position, and make one occurrence.
  void add_frequencies(Docs docs, std::uint32_t* tfs);
  /// Replaces `out` with the occurrences in `docs`: in order, and each once.
  void find_occurrences(Docs docs, std::vector<index::Occurrence>& out);

 private:
  DocId documents() const { return text_->lengths.size(); }

  const TextPlan::Slot* slot_;
  const index::TextIndex* text_;
  std::size_t cost_ = 0;
  std::size_t vectors_read_ = 0;
  boost::container::small_vector<index::PostingCursor, 2> cursors_;
  boost::container::small_vector<index::EntryRange, 4> entries_;
  std::unique_ptr<PrefixTerms> many_;
};

}  // namespace freshet::execute

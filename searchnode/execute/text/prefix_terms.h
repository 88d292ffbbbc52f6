#pragma once

#include <utility>
#include <vector>

#include "searchnode/execute/deadline.h"
#include "searchnode/execute/index_names.h"
#include "searchnode/index/postings/posting_cursor.h"

namespace freshet::execute {

/// Terms as [first, second).
using TermRun = std::pair<Ordinal, Ordinal>;

/// The union of too many posting lists to keep a cursor on each. It is gathered into a bitmap, and only as far as it is
/// read: a search that stops at the tenth match opens just the lists that begin before it.
class PrefixTerms {
 public:
  PrefixTerms(const index::TextIndex& text, std::vector<TermRun> runs, Deadline& deadline)
      : text_(&text), runs_(std::move(runs)), deadline_(&deadline) {}

  void list(DocId from, DocId to, std::vector<DocId>& out);
  /// As `PostingCursor`'s.
  void add_presence(Docs docs, std::uint32_t* found);
  /// Term by term, and so not in order.
  void add_occurrences(Docs docs, std::vector<index::Occurrence>& out) const;
  /// Whether `add_presence` up to this document costs next to nothing.
  bool has_gathered(DocId doc) const { return doc < gathered_; }

 private:
  void gather(DocId to);
  /// Calls `visit` with the terms that some document before `to` holds.
  template <typename Visit>
  void for_each_term(DocId to, Visit visit) const;

  const index::TextIndex* text_;
  std::vector<TermRun> runs_;
  Deadline* deadline_;
  index::Bits bits_;
  DocId gathered_ = 0;
};

}  // namespace freshet::execute

#include "searchnode/execute/text/slot_reader.h"

#include <algorithm>

namespace freshet::execute {
namespace {

constexpr std::size_t kMaxPrefixCursors = 4;

/// Ascending and without overlap.
std::vector<TermRun> runs_with_prefix(const index::StringList& terms, const std::vector<std::string>& prefixes) {
  std::vector<TermRun> runs(prefixes.size());
  std::ranges::transform(prefixes, runs.begin(), [&](const std::string& prefix) { return terms.with_prefix(prefix); });
  std::ranges::sort(runs);
  Ordinal covered = 0;
  for (auto& [first, end] : runs) {
    first = std::max(first, covered);
    covered = end = std::max(end, first);
  }
  return runs;
}

}  // namespace

SlotReader::SlotReader(const index::TextIndex& text, const TextPlan::Slot& slot, Deadline& deadline)
    : slot_(&slot), text_(&text) {
  deadline.spend(16 * slot.terms.size());
  if (!slot.prefix) {
    for (const std::string& term : slot.terms) {
      if (const Ordinal ordinal = text.terms.find(term); ordinal != index::kNoOrdinal) {
        cursors_.reserve(slot.terms.size());
        cursors_.emplace_back(text.postings, ordinal);
        entries_.push_back(index::TermVectors::entries_of(ordinal, ordinal + 1));
        cost_ += text.postings.count(ordinal, ordinal + 1);
      }
    }
    return;
  }
  std::vector<TermRun> runs = runs_with_prefix(text.terms.list(), slot.terms);
  std::size_t terms = 0;
  for (const auto& [first, end] : runs) {
    terms += end - first;
    entries_.push_back(index::TermVectors::entries_of(first, end));
    cost_ += text.postings.count(first, end);
  }
  if (terms > kMaxPrefixCursors) {
    many_ = std::make_unique<PrefixTerms>(text, std::move(runs), deadline);
    return;
  }
  cursors_.reserve(terms);
  for (const auto& [first, end] : runs) {
    for (Ordinal term = first; term < end; ++term) {
      cursors_.emplace_back(text.postings, term);
    }
  }
}

DocId SlotReader::horizon(DocId from, std::size_t postings) {
  if (many_) {
    return std::min<std::uint64_t>(from + 1 + postings * documents() / cost_, kNoDoc);
  }
  DocId end = kNoDoc;
  for (index::PostingCursor& cursor : cursors_) {
    end = std::min(end, cursor.horizon(from, (postings + index::kBlockSize - 1) / index::kBlockSize));
  }
  return end;
}

void SlotReader::list(DocId from, DocId to, std::vector<DocId>& out) {
  if (many_) {
    many_->list(from, to, out);
  }
  for (index::PostingCursor& cursor : cursors_) {
    cursor.list(from, to, out);
  }
}

bool SlotReader::prefers_vectors(Docs docs) {
  constexpr std::size_t kDocsWorthABlock = 3;
  constexpr std::size_t kPostingsWorthAVector = 6;
  if (text_->vectors.empty() || docs.empty()) return false;
  if (many_) {  // until the vectors that were read have cost as much as gathering the postings will
    vectors_read_ += docs.size();
    return !many_->has_gathered(docs.back()) && vectors_read_ * kPostingsWorthAVector < cost_;
  }
  const std::size_t postings = cost_ * (docs.back() - docs.front() + 1) / documents();
  const std::size_t blocks = postings / index::kBlockSize + cursors_.size();
  return blocks * kDocsWorthABlock > docs.size();
}

bool SlotReader::prefers_vectors(const RunVectors& run) {
  constexpr std::size_t kVectorsWorthAList = 64;
  const std::size_t docs = run.docs().size();
  const bool is_rare = docs > kVectorsWorthAList && 4 * cost_ < docs;
  return run.has_gathered(*text_) ? !is_rare : prefers_vectors(run.docs());
}

bool SlotReader::has_bitmaps() const {
  return !many_ && std::ranges::all_of(cursors_, [&](const index::PostingCursor& cursor) {
    return text_->shortcuts.bits(text_->postings, cursor.term(), documents()) != nullptr;
  });
}

bool SlotReader::includes(const SlotReader& other) const {
  return text_ == other.text_ && !text_->vectors.empty() &&
         std::ranges::all_of(other.entries_, [&](index::EntryRange theirs) {
           return std::ranges::any_of(
               entries_, [&](index::EntryRange ours) { return ours.first <= theirs.first && theirs.end <= ours.end; });
         });
}

void SlotReader::add_presence(Docs docs, std::uint32_t* found) {
  if (many_) {
    many_->add_presence(docs, found);
  }
  for (index::PostingCursor& cursor : cursors_) {
    if (const index::Bits* bits = text_->shortcuts.bits(text_->postings, cursor.term(), documents())) {
      for (std::size_t i = 0; i < docs.size(); ++i) {
        found[i] |= index::has_bit(*bits, docs[i]) ? 1 : 0;
      }
    } else {
      cursor.add_presence(docs, found);
    }
  }
}

void SlotReader::add_frequencies(Docs docs, std::uint32_t* tfs) {
  if (many_) {
    PerDoc<std::uint32_t> found{};
    many_->add_presence(docs, found.data());
    for (std::size_t i = 0; i < docs.size(); ++i) {
      tfs[i] += found[i] * INT32_MAX;
    }
  }
  for (index::PostingCursor& cursor : cursors_) {
    cursor.add_frequencies(docs, tfs);
  }
}

void SlotReader::find_occurrences(Docs docs, std::vector<index::Occurrence>& out) {
  out.clear();
  if (many_) {
    many_->add_occurrences(docs, out);
  }
  for (index::PostingCursor& cursor : cursors_) {
    cursor.add_occurrences(docs, out);
  }
  if (cursors_.size() != 1) {
    std::ranges::sort(out);
    out.erase(std::unique(out.begin(), out.end()), out.end());
  }
}

}  // namespace freshet::execute

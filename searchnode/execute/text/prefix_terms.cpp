#include "searchnode/execute/text/prefix_terms.h"

#include <algorithm>

namespace freshet::execute {

template <typename Visit>
void PrefixTerms::for_each_term(DocId to, Visit visit) const {
  for (const auto& [first, end] : runs_) {
    deadline_->spend((end - first) / 4);
    for (Ordinal term = first; term < end; ++term) {
      if (text_->postings.lists[term].first_doc < to) {
        visit(term);
      }
    }
  }
}

// Each round reaches several times as far as the last, so that few rounds pay for going through the terms.
void PrefixTerms::gather(DocId to) {
  if (to <= gathered_) {
    return;
  }
  to = std::min<std::uint64_t>(std::max<std::uint64_t>(to, std::uint64_t{gathered_} * 8), text_->lengths.size());
  bits_.resize((to + 63) / 64);
  const index::Postings& postings = text_->postings;
  std::array<DocId, index::kBlockSize> docs;
  for_each_term(to, [&](Ordinal term) {
    const std::span<const index::Block> blocks = postings.blocks_of(term);
    auto block = gathered_ == 0 ? blocks.begin() : std::ranges::lower_bound(blocks, gathered_, {}, &index::Block::last);
    for (; block != blocks.end() && block->first < to; ++block) {
      postings.docs_of(*block, docs.data());
      for (std::size_t i = 0; i < block->count && docs[i] < to; ++i) {
        index::set_bit(bits_, docs[i]);
      }
      deadline_->spend(8 + block->count / 4);
    }
  });
  gathered_ = to;
}

void PrefixTerms::list(DocId from, DocId to, std::vector<DocId>& out) {
  gather(to);
  index::list_bits(bits_, from, to, out);
}

void PrefixTerms::add_presence(Docs docs, std::uint32_t* found) {
  gather(docs.empty() ? 0 : docs.back() + 1);
  for (std::size_t i = 0; i < docs.size(); ++i) {
    found[i] |= index::has_bit(bits_, docs[i]) ? 1 : 0;
  }
}

void PrefixTerms::add_occurrences(Docs docs, std::vector<index::Occurrence>& out) const {
  for_each_term(docs.empty() ? 0 : docs.back() + 1, [&](Ordinal term) {
    index::PostingCursor(text_->postings, term).add_occurrences(docs, out);
    deadline_->spend(32);
  });
}

}  // namespace freshet::execute

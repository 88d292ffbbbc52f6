#include "searchnode/index/postings/posting_cursor.h"

#include <algorithm>
#include <array>

namespace freshet::index {

PostingCursor::PostingCursor(const Postings& postings, Ordinal term) : postings_(&postings), term_(term) {
  const std::span<const Block> list = postings.blocks_of(term);
  block_ = begin_ = list.data();
  end_ = begin_ + list.size();
}

bool PostingCursor::seek(DocId doc) {
  const auto ends_before = [doc](const Block& block) { return block.last < doc; };
  if (block_ != begin_ && !ends_before(block_[-1])) {
    block_ = std::partition_point(begin_, block_ - 1, ends_before);
  } else if (block_ != end_ && ends_before(*block_)) {
    std::ptrdiff_t step = 1;
    for (; step < end_ - block_ && ends_before(block_[step]); step *= 2) {
      block_ += step;
    }
    block_ = std::partition_point(block_ + 1, block_ + std::min(step, end_ - block_), ends_before);
  }
  return block_ != end_;
}

Docs PostingCursor::unpack() {
  if (unpacked_ != block_) {
    if (!docs_) docs_ = std::make_unique_for_overwrite<DocId[]>(kBlockSize + kSearchPadding);
    postings_->docs_of(*block_, docs_.get());
    std::fill_n(&docs_[block_->count], kSearchPadding, INT32_MAX);
    unpacked_ = block_;
  }
  return {docs_.get(), block_->count};
}

bool PostingCursor::is_much_shorter(Docs docs) const {
  return end_ - begin_ == 1 && docs.size() > 4 * std::size_t{begin_->count};
}

std::span<const Block> PostingCursor::blocks(DocId from, DocId to) {
  seek(from);
  return {block_, std::partition_point(block_, end_, [to](const Block& block) { return block.first < to; })};
}

DocId PostingCursor::horizon(DocId from, std::size_t count) {
  seek(from);
  return static_cast<std::size_t>(end_ - block_) <= count ? kNoDoc : block_[count - 1].last + 1;
}

void PostingCursor::list(DocId from, DocId to, std::vector<DocId>& out) {
  while (from < to && seek(from) && block_->first < to) {
    const DocId* begin = unpack().data();
    const DocId* end = begin + block_->count;
    out.insert(out.end(), block_->first >= from ? begin : std::lower_bound(begin, end, from),
               block_->last < to ? end : std::lower_bound(begin, end, to));
    from = block_->last + 1;
  }
}

template <typename Visit>
void PostingCursor::for_each_block(Docs docs, Visit visit) {
  std::array<std::uint8_t, kBlockSize> indexes;
  for (std::size_t at = 0; at < docs.size() && seek(docs[at]);) {
    if (docs[at] < block_->first) {
      at = std::lower_bound(docs.begin() + at, docs.end(), block_->first) - docs.begin();
      continue;
    }
    const std::size_t limit = std::min(docs.size() - at, indexes.size());
    std::size_t count = docs[at + limit - 1] <= block_->last ? limit : 1;
    while (count < limit && docs[at + count] <= block_->last) {
      ++count;
    }
    find_docs(unpack().data(), docs.subspan(at, count), indexes.data());
    visit(at, std::span(indexes).first(count));
    at += count;
  }
}

void PostingCursor::add_frequencies(Docs docs, std::uint32_t* tfs) {
  if (is_much_shorter(docs)) {
    block_ = begin_;
    return for_each_common(unpack(), docs,
                           [&](std::size_t own, std::size_t i) { tfs[i] += postings_->tf(*block_, own); });
  }
  for_each_block(docs, [&](std::size_t at, std::span<const std::uint8_t> indexes) {
    const Block block = *block_;
    for (const std::uint8_t index : indexes) {
      tfs[at++] += (index == kAbsent ? 0 : 1) * postings_->tf(block, index == kAbsent ? 0 : index);
    }
  });
}

void PostingCursor::add_presence(Docs docs, std::uint32_t* found) {
  if (is_much_shorter(docs)) {
    block_ = begin_;
    return mark_members(unpack(), docs, found);
  }
  for_each_block(docs, [&](std::size_t at, std::span<const std::uint8_t> indexes) {
    for (const std::uint8_t index : indexes) {
      found[at++] |= index == kAbsent ? 0 : 1;
    }
  });
}

void PostingCursor::add_occurrences(Docs docs, std::vector<Occurrence>& out) {
  for_each_block(docs, [&](std::size_t at, std::span<const std::uint8_t> indexes) {
    for (const std::uint8_t index : indexes) {
      if (index != kAbsent) {
        const std::size_t first = postings_->positions_before(*block_, index);
        for (std::uint32_t i = 0, tf = postings_->tf(*block_, index); i < tf; ++i) {
          out.push_back({docs[at], postings_->position(*block_, first + i)});
        }
      }
      ++at;
    }
  });
}

}  // namespace freshet::index

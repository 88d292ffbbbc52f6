#include "searchnode/index/postings/term_vectors.h"

#include <algorithm>
#include <bit>

namespace freshet::index {

namespace {

/// The texts that have no vector are kept only while they have one term for so many of the others'.
constexpr std::uint32_t kEntriesForALongOne = 8;

/// Moves entries to their positions, up to the first position that has none, and counts those.
std::uint32_t put_in_place(std::span<std::uint32_t> entries) {
  std::array<std::uint32_t, TermVectors::kMaxEntries> by_position;
  std::array<std::uint32_t, TermVectors::kMaxEntries> further;
  std::uint32_t taken = 0;
  std::size_t further_count = 0;
  for (const std::uint32_t entry : entries) {
    const std::uint32_t position = entry % TermVectors::kMaxEntries;
    ((taken >> position & 1) == 0 ? by_position[position] : further[further_count++]) = entry;
    taken |= 1U << position;
  }
  auto next = entries.begin();
  for (std::uint32_t rest = taken; rest != 0; rest &= rest - 1) *next++ = by_position[std::countr_zero(rest)];
  std::copy_n(further.begin(), further_count, next);
  return std::countr_one(taken);
}

/// Each document's number of terms, or more than `kMaxEntries` if they or their positions do not fit into a vector. The
/// gaps between a field's values count as positions.
std::vector<std::uint8_t> count_entries(const Postings& postings, DocId documents) {
  constexpr std::uint32_t kTooMany = TermVectors::kMaxEntries + 1;
  std::vector<std::uint8_t> sizes(documents);
  std::array<DocId, kBlockSize> docs;
  for (const Block& block : postings.blocks) {
    postings.docs_of(block, docs.data());
    for (std::size_t i = 0, positions = 0; i < block.count; ++i) {
      const std::uint32_t tf = postings.tf(block, i);
      positions += tf;
      const bool too_far = block.position_bits > TermVectors::kPositionBits &&
                           postings.position(block, positions - 1) >= TermVectors::kMaxEntries;
      sizes[docs[i]] = too_far ? kTooMany : std::min(sizes[docs[i]] + tf, kTooMany);
    }
  }
  return sizes;
}

}  // namespace

TermVectors::TermVectors(const Postings& postings, std::span<const Length> lengths) {
  const Ordinal terms = postings.lists.size() - 1;
  const std::size_t too_long = std::ranges::count_if(lengths, [](Length length) { return length > kMaxEntries; });
  const std::size_t with_text = lengths.size() - std::ranges::count(lengths, 0);
  const bool fits = terms < INT32_MAX >> kPositionBits && lengths.size() * kMaxEntries <= UINT32_MAX >> kCountBits;
  if (lengths.size() <= kBlockSize || 2 * too_long >= with_text || !fits) return;

  std::vector<std::uint8_t> sizes = count_entries(postings, lengths.size());
  // Until the entries are filled in, a head's low bits count the places that are still free.
  heads_.reserve(lengths.size() + 1);
  std::uint32_t start = 0;
  for (DocId doc = 0; doc < lengths.size(); ++doc) {
    if (lengths[doc] > kMaxEntries || sizes[doc] > kMaxEntries) sizes[doc] = 0;
    heads_.push_back(start << kCountBits | sizes[doc]);
    start += sizes[doc];
  }
  heads_.push_back(start << kCountBits);
  entries_.resize(start + kSearchPadding);
  knows_pairs_ = true;
  std::vector<Occurrence> occurrences;
  for (Ordinal term = 0; term < terms; ++term) {
    occurrences.clear();
    postings.list_occurrences(term, occurrences);
    for (const auto [doc, position] : occurrences) {
      if (heads_[doc] % (1 << kCountBits) == 0) {
        knows_pairs_ = knows_pairs_ && long_texts_.size() < start / kEntriesForALongOne;
        if (knows_pairs_) long_texts_.push_back({doc, position, term});
        continue;
      }
      const std::uint32_t head = --heads_[doc];
      entries_[(head >> kCountBits) + head % (1 << kCountBits)] = term << kPositionBits | position % kMaxEntries;
    }
  }
  for (DocId doc = 0; doc < lengths.size(); ++doc) {
    heads_[doc] |= put_in_place({&entries_[heads_[doc] >> kCountBits], sizes[doc]});
  }
  if (!knows_pairs_) long_texts_.clear();
  long_texts_.shrink_to_fit();
  std::ranges::sort(long_texts_);
}

void TermVectors::prefetch(Docs docs) const {
  asm volatile("");  // GCC drops the calls of a function that only prefetches.
  for (const DocId doc : docs) __builtin_prefetch(&heads_[doc]);
  for (const DocId doc : docs) {
    __builtin_prefetch(&entries_[heads_[doc] >> kCountBits]);
    __builtin_prefetch(&entries_[heads_[doc + 1] >> kCountBits]);
  }
}

TermVectors::Run::Run(const TermVectors& vectors, Docs docs) : entries_(vectors.entries_.data()), count_(docs.size()) {
  const std::uint32_t* heads = vectors.heads_.data();
  std::size_t long_count = 0;
  bool complete = true;
  for (const DocId doc : docs) __builtin_prefetch(heads + doc);
  for (std::size_t i = 0; i < docs.size(); ++i) {
    const std::uint32_t head = heads[docs[i]];
    const std::uint32_t start = head >> kCountBits;
    const std::uint32_t size = (heads[docs[i] + 1] >> kCountBits) - start;
    __builtin_prefetch(entries_ + start);
    __builtin_prefetch(entries_ + start + kSearchPadding - 1);
    starts_[i] = start;
    sizes_[i] = size;
    in_place_[i] = head % (1 << kCountBits);
    complete &= size != 0;
    long_ones_[long_count] = i;
    second_starts_[long_count] = start + kSearchPadding;
    long_count += size > kSearchPadding ? 1 : 0;
  }
  long_count_ = long_count;
  complete_ = complete;
}

void TermVectors::Run::find_positions(std::span<const EntryRange> terms, std::uint32_t* masks) const {
  PerDoc<std::uint32_t> second_masks;
  std::fill_n(masks, count_, 0);
  std::fill_n(second_masks.begin(), long_count_, 0);
  for (const EntryRange range : terms) {
    mark_entries(entries_, {starts_.data(), count_}, range, masks);
    mark_entries(entries_, {second_starts_.data(), long_count_}, range, second_masks.data());
  }
  for (std::size_t i = 0; i < long_count_; ++i) masks[long_ones_[i]] |= second_masks[i] << kSearchPadding;
  for (std::size_t i = 0; i < count_; ++i) {
    const std::uint64_t own = masks[i] & ((std::uint64_t{1} << sizes_[i]) - 1);
    std::uint32_t mask = own & ((std::uint64_t{1} << in_place_[i]) - 1);
    for (std::uint64_t rest = own ^ mask; rest != 0; rest &= rest - 1) {
      mask |= 1U << entries_[starts_[i] + std::countr_zero(rest)] % kMaxEntries;
    }
    masks[i] = mask;
  }
}

}  // namespace freshet::index

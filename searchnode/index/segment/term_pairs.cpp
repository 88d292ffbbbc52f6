#include "searchnode/index/segment/term_pairs.h"

#include <algorithm>

#include "searchnode/index/postings/posting_cursor.h"
#include "searchnode/index/segment/text_index.h"

namespace freshet::index {
namespace {

/// Most pairs stand several times, and so get several times as many.
constexpr std::size_t kFilterBitsForAnEntry = 4;

void keep_pairs_by_vectors(const TermVectors& vectors, Ordinal left, Ordinal right, std::vector<DocId>& docs) {
  vectors.prefetch(docs);
  std::erase_if(docs, [&](DocId doc) {
    bool found = false;
    vectors.for_each_next(doc, left, [&](Ordinal next) { found |= next == right; });
    return !found;
  });
}

void keep_pairs_by_positions(const Postings& postings, Ordinal left, Ordinal right, std::vector<DocId>& docs) {
  std::vector<Occurrence> lefts;
  std::vector<Occurrence> rights;
  PostingCursor(postings, left).add_occurrences(docs, lefts);
  PostingCursor(postings, right).add_occurrences(docs, rights);
  docs.clear();
  for (const auto [doc, position] : lefts) {
    const bool is_new = docs.empty() || docs.back() != doc;
    if (is_new && std::ranges::binary_search(rights, Occurrence{doc, position + 1})) docs.push_back(doc);
  }
}

}  // namespace

PairFilter::PairFilter(const TextIndex& text) {
  if (!text.vectors.knows_pairs()) return;
  struct Hashes {
    std::uint32_t term;
    std::uint32_t stem;
  };
  std::vector<Hashes> hashes(text.terms.size());
  for (Ordinal term = 0; term < hashes.size(); ++term) {
    const std::optional<std::string_view> stem = text.stems.of(term);
    hashes[term].term = StringTable::hash(text.terms[term]);
    hashes[term].stem = stem ? StringTable::hash(*stem) : hashes[term].term;
  }
  words_.resize(text.vectors.entries() * kFilterBitsForAnEntry / 64 + 1);
  // In batches, whose cache misses overlap.
  std::vector<std::pair<Ordinal, Ordinal>> batch;
  for (DocId doc = 0; doc < text.lengths.size(); ++doc) {
    text.vectors.for_each_pair(doc, [&](Ordinal left, Ordinal right) { batch.emplace_back(left, right); });
    if (batch.size() < kRunSize && doc + 1 < text.lengths.size()) continue;
    for (const auto& [left, right] : batch) {
      const std::uint64_t key = key_of(hashes[left].term, hashes[right].stem);
      words_[place_of(key)] |= mask_of(key);
    }
    batch.clear();
  }
}

bool is_pair_quick(const TextIndex& text, Ordinal left, Ordinal right) {
  return text.vectors.knows_pairs() || !Shortcuts::is_long(text.postings, left) ||
         !Shortcuts::is_long(text.postings, right);
}

Docs find_pair(const TextIndex& text, Ordinal left, Ordinal right, std::vector<DocId>& buffer) {
  const Postings& postings = text.postings;
  const bool left_is_rarer = postings.count(left, left + 1) < postings.count(right, right + 1);
  const auto [rare, common] = left_is_rarer ? std::pair(left, right) : std::pair(right, left);
  if (text.vectors.knows_pairs() && Shortcuts::is_long(postings, rare)) {
    return text.shortcuts.next_words(postings, left, text.vectors).followed_by(right);
  }
  buffer.clear();
  PostingCursor(postings, rare).list(0, kNoDoc, buffer);
  if (const Bits* bits = text.shortcuts.bits(postings, common, text.lengths.size())) {
    std::erase_if(buffer, [&](DocId doc) { return !has_bit(*bits, doc); });
  }
  if (text.vectors.knows_pairs()) {
    keep_pairs_by_vectors(text.vectors, left, right, buffer);
  } else {
    keep_pairs_by_positions(postings, left, right, buffer);
  }
  return buffer;
}

}  // namespace freshet::index

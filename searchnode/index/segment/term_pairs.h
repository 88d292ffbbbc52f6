#pragma once

#include <cstdint>
#include <vector>

#include "searchnode/index/storage/archive.h"
#include "searchnode/index/storage/doc_id.h"

namespace freshet::index {

struct TextIndex;

/// A Bloom filter of the pairs in a field: a term, and the stem of one that directly follows it. A word can be cut into
/// two terms in many ways (`e gg`, `eg g`), of which hardly any stand so in a document. Immutable.
class PairFilter {
 public:
  PairFilter() = default;
  /// Lets everything pass unless the field's term vectors know their pairs.
  explicit PairFilter(const TextIndex& text);

  /// Both are a `StringTable::hash`.
  static std::uint64_t key_of(std::uint32_t term_hash, std::uint32_t stem_hash) {
    const std::uint64_t mixed = (std::uint64_t{term_hash} << 32 | stem_hash) * 0x9E3779B97F4A7C15U;
    return mixed ^ mixed >> 32;
  }

  void prefetch(std::uint64_t key) const { __builtin_prefetch(words_.data() + place_of(key)); }
  bool may_have(std::uint64_t key) const { return words_.empty() || (~words_[place_of(key)] & mask_of(key)) == 0; }
  std::size_t memory_bytes() const { return bytes_of(words_); }

 private:
  std::size_t place_of(std::uint64_t key) const { return (key >> 32) * words_.size() >> 32; }
  /// All of a key's bits lie in one word, so that a test misses the cache once.
  static std::uint64_t mask_of(std::uint64_t key) {
    const auto bit = [&](int nth) { return std::uint64_t{1} << (key >> 6 * nth) % 64; };
    return bit(0) | bit(1) | bit(2);
  }

  std::vector<std::uint64_t> words_;
};

/// Whether `find_pair` takes no more than the reading of a short list.
bool is_pair_quick(const TextIndex& text, Ordinal left, Ordinal right);
/// The documents in which `right` directly follows `left`, ascending. They may lie in `buffer`.
Docs find_pair(const TextIndex& text, Ordinal left, Ordinal right, std::vector<DocId>& buffer);

}  // namespace freshet::index

#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace freshet::rewrite {

/// From hashes to values, in the order in which they were added. A copy is cheap, and shares its shards until one is
/// changed, so a writer can publish a copy for other threads after each change. Keep the last such copy alive while
/// changing the original.
template <typename T>
class SharedMultimap {
 public:
  struct Entry {
    std::uint64_t hash = 0;
    std::shared_ptr<const T> value;
  };

  bool empty() const { return size_ == 0; }

  std::span<const Entry> find(std::uint64_t hash) const {
    const std::shared_ptr<Shard>& shard = shards_[hash % kShards];
    if (!shard || !shard->may_have(hash)) return {};
    const auto found = std::ranges::equal_range(shard->entries, hash, {}, &Entry::hash);
    return {found.begin(), found.end()};
  }

  void add(std::uint64_t hash, std::shared_ptr<const T> value) {
    Shard& shard = edit(hash);
    shard.entries.insert(std::ranges::upper_bound(shard.entries, hash, {}, &Entry::hash), {hash, std::move(value)});
    shard.mark(hash);
    ++size_;
  }

  /// Undoes one `add`.
  void remove(std::uint64_t hash, const std::shared_ptr<const T>& value) {
    Shard& shard = edit(hash);
    const auto equal = std::ranges::equal_range(shard.entries, hash, {}, &Entry::hash);
    shard.entries.erase(std::ranges::find(equal, value, &Entry::value));
    shard.filter = {};
    for (const Entry& entry : shard.entries) shard.mark(entry.hash);
    --size_;
  }

 private:
  static constexpr std::size_t kShards = 1024;

  /// Nearly all lookups find nothing. A Bloom filter tells so with one miss of the cache, where a search takes five.
  struct Shard {
    std::vector<Entry> entries;
    std::array<std::uint64_t, 32> filter = {};

    std::size_t word_of(std::uint64_t hash) const { return hash / kShards % filter.size(); }
    static std::uint64_t mask_of(std::uint64_t hash) { return 1ULL << (hash >> 58) | 1ULL << (hash >> 52) % 64; }
    void mark(std::uint64_t hash) { filter[word_of(hash)] |= mask_of(hash); }
    bool may_have(std::uint64_t hash) const { return (~filter[word_of(hash)] & mask_of(hash)) == 0; }
  };

  Shard& edit(std::uint64_t hash) {
    std::shared_ptr<Shard>& shard = shards_[hash % kShards];
    if (shard.use_count() != 1) shard = shard ? std::make_shared<Shard>(*shard) : std::make_shared<Shard>();
    return *shard;
  }

  std::array<std::shared_ptr<Shard>, kShards> shards_;
  std::size_t size_ = 0;
};

}  // namespace freshet::rewrite

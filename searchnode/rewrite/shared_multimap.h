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
    if (!shard) return {};
    const auto found = std::ranges::equal_range(*shard, hash, {}, &Entry::hash);
    return {found.begin(), found.end()};
  }

  void add(std::uint64_t hash, std::shared_ptr<const T> value) {
    Shard& shard = edit(hash);
    shard.insert(std::ranges::upper_bound(shard, hash, {}, &Entry::hash), Entry{hash, std::move(value)});
    ++size_;
  }

  /// Undoes one `add`.
  void remove(std::uint64_t hash, const std::shared_ptr<const T>& value) {
    Shard& shard = edit(hash);
    shard.erase(std::ranges::find(std::ranges::equal_range(shard, hash, {}, &Entry::hash), value, &Entry::value));
    --size_;
  }

 private:
  using Shard = std::vector<Entry>;
  static constexpr std::size_t kShards = 1024;

  Shard& edit(std::uint64_t hash) {
    std::shared_ptr<Shard>& shard = shards_[hash % kShards];
    if (shard.use_count() != 1) shard = shard ? std::make_shared<Shard>(*shard) : std::make_shared<Shard>();
    return *shard;
  }

  std::array<std::shared_ptr<Shard>, kShards> shards_;
  std::size_t size_ = 0;
};

}  // namespace freshet::rewrite

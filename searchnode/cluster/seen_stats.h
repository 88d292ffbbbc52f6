#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "searchnode/query/messages.h"

namespace freshet::cluster {

/// The term statistics that each column last gave, word by word and scope by scope, in at most 32 MB. They are only
/// ever a guess, which the columns must confirm. Thread-safe.
class SeenStats {
 public:
  /// What each column would reply to a task for statistics. Empty if some of that has not been seen.
  std::vector<TermStats> guess(const Generation& generation, const Task& task);
  /// `columns` are their replies, in their order.
  void learn(const Generation& generation, const Task& task, std::span<const TermStats* const> columns);

 private:
  /// A collection's sizes, or what one lookup found.
  struct Entry {
    std::vector<TermStats> sizes;  ///< for each column
    std::vector<FoundTerm> found;  ///< with the column in place of the lookup
  };
  using Entries = std::unordered_map<std::uint64_t, Entry>;
  /// When the recent entries fill their room, they replace the older ones.
  struct Shard {
    std::mutex mutex;
    Entries recent;
    Entries older;
    std::size_t recent_bytes = 0;

    /// With the mutex held, and valid as long.
    const Entry* find(std::uint64_t key);
    const Entry& put(std::uint64_t key, Entry entry);
  };

  static constexpr std::size_t kShards = 16;

  Shard& shard_of(std::uint64_t key) { return shards_[(key >> 32) % kShards]; }
  void put(std::uint64_t key, Entry entry);

  std::array<Shard, kShards> shards_;
};

}  // namespace freshet::cluster

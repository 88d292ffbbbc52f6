#pragma once

#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "searchnode/index/column_index.h"

namespace freshet::index {

/// The keys of the latest updates, in a ring. Thread-safe.
class RecentKeys {
 public:
  static constexpr std::uint64_t kCapacity = 1 << 15;

  void add(Sequence first, std::span<const Update> updates) {
    const std::lock_guard lock(mutex_);
    if (first != next_) {
      oldest_ = next_ = first;
    }
    for (const Update& update : updates) {
      const std::size_t place = (next_ - oldest_) % kCapacity;
      ring_.resize(std::max(ring_.size(), place + 1));
      ring_[place].collection = update.collection;
      ring_[place].key = update.key;
      ring_[place].written = fields_written(update);
      next_ += 1;
    }
  }

  std::optional<std::vector<ChangedKey>> between(Sequence from, Sequence to) const {
    const std::lock_guard lock(mutex_);
    if (from != to && (from > to || from < oldest_ || to > next_ || next_ - from > kCapacity)) {
      return std::nullopt;
    }
    std::vector<ChangedKey> keys;
    keys.reserve(to - from);
    for (; from != to; from += 1) {
      keys.push_back(ring_[(from - oldest_) % kCapacity]);
    }
    return keys;
  }

 private:
  mutable std::mutex mutex_;
  Sequence oldest_{};  ///< the first that was ever added
  Sequence next_{};
  std::vector<ChangedKey> ring_;
};

}  // namespace freshet::index

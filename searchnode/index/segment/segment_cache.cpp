#include "searchnode/index/segment/segment_cache.h"

#include <algorithm>
#include <utility>

#include "searchnode/index/segment/segment.h"

namespace freshet::index {

std::shared_ptr<const SegmentCache::Entry> SegmentCache::find_entry(std::string_view key) const {
  const std::scoped_lock lock(mutex_);
  const auto found = slots_.find(key);
  if (found == slots_.end()) return nullptr;
  found->second.used_at = ++clock_;
  return found->second.entry;
}

bool SegmentCache::is_repeated(std::string_view key) {
  const std::uint64_t hash = StringTable::hash(key);
  const auto mark = static_cast<std::uint32_t>(hash >> 32);
  const std::scoped_lock lock(mutex_);
  return std::exchange(recent_[hash % recent_.size()], mark) == mark || slots_.contains(key);
}

// Now and then every entry is weighed again: the longer one lies unused, the more pages it alone holds.
void SegmentCache::keep(std::string_view key, std::shared_ptr<const Entry> entry, const Segment& segment) {
  constexpr std::size_t kLeastLimit = 64 << 10;
  constexpr std::size_t kSlotBytes = 1 << 10;
  constexpr std::uint64_t kWeighAllEvery = 64;
  const std::scoped_lock lock(mutex_);
  const auto [place, is_new] = slots_.try_emplace(std::string(key));
  place->second.entry.swap(entry);  // so that the old one is freed without the lock
  place->second.used_at = ++clock_;
  if (!is_new && ++kept_ % kWeighAllEvery != 0) {
    return;
  }
  std::size_t sum = 0;
  for (auto& [name, slot] : slots_) {
    sum += slot.bytes = kSlotBytes + 2 * name.size() + slot.entry->memory_bytes(segment);
  }
  while (sum > std::max(kLeastLimit, kBytesPerDocument * segment.size()) || slots_.size() > kMaxEntries) {
    const auto oldest = std::ranges::min_element(slots_, {}, [](const auto& named) { return named.second.used_at; });
    sum -= oldest->second.bytes;
    slots_.erase(oldest);
  }
}

}  // namespace freshet::index

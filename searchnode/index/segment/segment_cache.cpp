#include "searchnode/index/segment/segment_cache.h"

#include <algorithm>

#include "searchnode/index/segment/segment.h"

namespace freshet::index {

std::shared_ptr<const SegmentCache::Entry> SegmentCache::find_entry(std::string_view key) const {
  const std::scoped_lock lock(mutex_);
  const auto found = slots_.find(key);
  if (found == slots_.end()) return nullptr;
  found->second.used_at = ++clock_;
  return found->second.entry;
}

// Every entry is weighed again: the longer one lies unused, the more pages it alone holds.
void SegmentCache::keep(std::string_view key, std::shared_ptr<const Entry> entry, const Segment& segment) {
  constexpr std::size_t kLeastLimit = 16 << 10;
  constexpr std::size_t kSlotBytes = 1 << 10;
  const std::scoped_lock lock(mutex_);
  slots_[std::string(key)] = {std::move(entry), 0, ++clock_};
  std::size_t sum = 0;
  for (auto& [name, slot] : slots_)
    sum += slot.bytes = kSlotBytes + 2 * name.size() + slot.entry->memory_bytes(segment);
  while (sum > std::max(kLeastLimit, kBytesPerDocument * segment.size())) {
    const auto oldest = std::ranges::min_element(slots_, {}, [](const auto& named) { return named.second.used_at; });
    sum -= oldest->second.bytes;
    slots_.erase(oldest);
  }
}

}  // namespace freshet::index

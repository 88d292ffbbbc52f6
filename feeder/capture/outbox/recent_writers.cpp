#include "feeder/capture/outbox/recent_writers.h"

#include <algorithm>

namespace freshet::capture {
namespace {

/// Every heartbeat may carry so many.
constexpr std::uint64_t kWriterBytes = 2048;

void flip(XidBitmap& bitmap, Xid xid) {
  const std::uint64_t bit = raw(xid) - raw(bitmap.first);
  char& byte = bitmap.bits[bit / 8];
  byte = static_cast<char>(static_cast<unsigned char>(byte) ^ (1U << (bit % 8)));
}

void drop_bytes(XidBitmap& bitmap, std::uint64_t count) {
  bitmap.bits.erase(0, count);
  bitmap.first = Xid{raw(bitmap.first) + 8 * count};
}

}  // namespace

void RecentWriters::add(Xid xid) {
  if (xid < writers_.first || writers_.contains(xid)) return;
  const std::uint64_t needed = (raw(xid) - raw(writers_.first)) / 8 + 1;
  if (needed > kWriterBytes) drop_bytes(writers_, needed - kWriterBytes);
  writers_.bits.resize(std::max<std::size_t>(writers_.bits.size(), std::min(needed, kWriterBytes)));
  flip(writers_, xid);
}

XidBitmap RecentWriters::since(Xid oldest, std::span<const Xid> excepted) const {
  XidBitmap chosen = writers_;
  for (const Xid xid : excepted) {
    if (chosen.contains(xid)) flip(chosen, xid);
  }
  if (oldest > chosen.first) drop_bytes(chosen, (raw(oldest) - raw(chosen.first)) / 8);
  drop_bytes(chosen, std::min(chosen.bits.find_first_not_of('\0'), chosen.bits.size()));
  return chosen;
}

}  // namespace freshet::capture

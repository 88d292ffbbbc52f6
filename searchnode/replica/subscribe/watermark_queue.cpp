#include "searchnode/replica/subscribe/watermark_queue.h"

namespace freshet::replica {
namespace {

constexpr std::size_t kMaxWaitingWatermarks = 64;

}  // namespace

void WatermarkQueue::add(Stamp stamp, Watermark watermark) {
  if (stamp <= taken_) {
    return;
  }
  waiting_.emplace(stamp, std::move(watermark));
  // The oldest stay, or a node that is always behind would never reach one; and so does the newest, which may be the
  // last.
  if (waiting_.size() > kMaxWaitingWatermarks) {
    waiting_.erase(std::prev(waiting_.end(), 2));
  }
}

void WatermarkQueue::add(Epoch epoch, const wire::WatermarkPart& part) {
  const Stamp stamp{epoch, part.serial};
  if (part.serial == 0 || stamp <= taken_ || waiting_.contains(stamp)) {
    return;
  }
  if (stamp != joining_) {
    joining_ = stamp;
    joined_.clear();
  }
  // A part out of turn is ignored: heartbeats repeat.
  if (part.offset != joined_.size() || joined_.append(part.bytes).size() != part.size) {
    return;
  }
  joining_ = {};
  Watermark watermark = decode_watermark(joined_);
  watermark.next = part.next;
  add(stamp, std::move(watermark));
}

std::optional<Watermark> WatermarkQueue::take(Sequence applied, Epoch epoch) {
  const auto reached = newest_reached(applied, epoch);
  if (reached == waiting_.end()) {
    return std::nullopt;
  }
  waiting_.erase(waiting_.begin(), reached);
  auto entry = waiting_.extract(reached);
  taken_ = entry.key();
  return std::move(entry.mapped());
}

WatermarkQueue::Waiting::const_iterator WatermarkQueue::newest_reached(Sequence applied, Epoch epoch) const {
  auto newest = waiting_.end();
  for (auto at = waiting_.begin(); at != waiting_.end() && at->first.epoch <= epoch && at->second.next <= applied;
       ++at) {
    newest = at;
  }
  return newest;
}

}  // namespace freshet::replica

#include "searchnode/replica/subscribe/gap_tracker.h"

#include <algorithm>

namespace freshet::replica {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::microseconds kLongestRandomWait = 500us;
constexpr Duration kFirstRetry = 3ms;
constexpr int kRetryDoublings = 4;
constexpr std::size_t kRangesAtOnce = 8 * wire::kMaxNakRanges;

}  // namespace

void GapTracker::on_sent(wire::BytePosition end, TimePoint now) {
  if (end > head_) {
    insert(head_, {end, now + random_wait()});
    head_ = end;
  }
}

bool GapTracker::on_received(const wire::Range& range, TimePoint now) {
  on_sent(range.begin, now);
  head_ = std::max(head_, range.end);
  bool requested = false;
  auto at = gaps_.upper_bound(range.begin);
  if (at != gaps_.begin() && std::prev(at)->second.end > range.begin) {
    --at;
  }
  while (at != gaps_.end() && at->first < range.end) {
    auto [begin, gap] = *at;
    at = gaps_.erase(at);
    if (gap.requests > 0) {
      // Repairs are flowing: what they leave out is soon worth another request.
      requested = true;
      gap = {gap.end, now + kFirstRetry, 1};
    }
    if (begin < range.begin) {
      insert(begin, {range.begin, gap.due, gap.requests});
    }
    if (range.end < gap.end) {
      insert(range.end, gap);
    }
  }
  return requested;
}

void GapTracker::skip_to(wire::BytePosition position, TimePoint now) {
  on_received({{}, position}, now);
}

std::vector<wire::Range> GapTracker::due(TimePoint now) {
  std::vector<wire::Range> ranges;
  if (now < next_due()) {
    return ranges;
  }
  next_due_ = TimePoint::max();
  for (auto& [begin, gap] : gaps_) {
    if (ranges.size() == kRangesAtOnce) {
      next_due_ = now + kLongestRandomWait;
      break;
    }
    if (gap.due <= now) {
      ranges.push_back({begin, gap.end});
      gap.due = now + kFirstRetry * (1 << std::min(gap.requests++, kRetryDoublings)) + random_wait();
    }
    next_due_ = std::min(next_due_, gap.due);
  }
  return ranges;
}

void GapTracker::insert(wire::BytePosition begin, const Gap& gap) {
  next_due_ = std::min(next_due(), gap.due);
  gaps_.emplace(begin, gap);
}

Duration GapTracker::random_wait() {
  random_ = random_ * 6364136223846793005U + 1442695040888963407U;  // Knuth's linear congruential generator
  return std::chrono::microseconds((random_ >> 33) % kLongestRandomWait.count());
}

}  // namespace freshet::replica

#pragma once

#include <algorithm>
#include <map>
#include <utility>

#include "common/runtime/time.h"

namespace freshet::live {

/// Start-time fair queueing: an item that comes seldom, or costs little, overtakes those that keep the server busy.
/// Times are virtual: how much service an item would have had, had it always been waiting.
template <typename Item>
class FairQueue {
 public:
  bool empty() const { return items_.empty(); }
  /// When the item that was popped last was to start. Its turn ends at this time plus its cost.
  Duration now() const { return now_; }

  void push(Item item, Duration last_turn_ended) { items_.emplace(std::max(now_, last_turn_ended), std::move(item)); }
  Item pop() {
    auto first = items_.extract(items_.begin());
    now_ = first.key();
    return std::move(first.mapped());
  }

 private:
  std::multimap<Duration, Item> items_;
  Duration now_{};
};

}  // namespace freshet::live

#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "common/runtime/time.h"
#include "common/wire/datagram.h"

namespace freshet::replica {

/// Knows which parts of a channel are missing, and decides when to ask for them. Not thread-safe.
class GapTracker {
 public:
  /// Nothing before `start` is wanted. The seed spreads the NAKs of nodes that lost the same datagram.
  GapTracker(wire::BytePosition start, std::uint64_t seed) : head_(start), random_(seed) {}

  /// The feeder has sent all that lies before `end`.
  void on_sent(wire::BytePosition end, TimePoint now);
  /// Whether it filled any of a gap that had been asked for.
  bool on_received(const wire::Range& range, TimePoint now);
  /// All before `position` has come from the log.
  void skip_to(wire::BytePosition position, TimePoint now);

  /// The first few ranges to NAK now. Each is returned again, after a back-off, until it arrives.
  std::vector<wire::Range> due(TimePoint now);
  /// `due` gives nothing before then.
  TimePoint next_due() const { return gaps_.empty() ? TimePoint::max() : next_due_; }

  bool empty() const { return gaps_.empty(); }
  wire::BytePosition head() const { return head_; }

 private:
  struct Gap {
    wire::BytePosition end;
    TimePoint due;
    int requests = 0;
  };

  void insert(wire::BytePosition begin, const Gap& gap);
  Duration random_wait();

  std::map<wire::BytePosition, Gap> gaps_;  ///< by where they begin
  wire::BytePosition head_;
  TimePoint next_due_ = TimePoint::max();
  std::uint64_t random_;
};

}  // namespace freshet::replica

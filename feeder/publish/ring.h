#pragma once

#include <cstdint>
#include <deque>
#include <string>

#include "common/runtime/time.h"
#include "common/schema/batch.h"
#include "common/wire/address.h"
#include "common/wire/seal.h"

namespace freshet::publish {

/// A channel's latest data datagrams, sealed: first those that were sent, then those that wait. Not thread-safe.
class Ring {
 public:
  struct Entry {
    wire::Range range;
    std::string datagram;
    wire::Address repaired_for;  ///< with the next, what lets duplicate requests merge
    TimePoint repaired_until;
    TimePoint sent_at;
  };
  using Iterator = std::deque<Entry>::iterator;

  Ring(wire::Channel channel, Epoch epoch, Sequence first) : channel_(channel), epoch_(epoch), end_{first} {}

  /// Cuts the updates into datagrams. All but the last are full, so that the kernel can take them in one piece.
  void add(const UpdateList& updates, std::size_t datagram_bytes, wire::Seal& seal);
  /// Drops the oldest datagrams, sent or not, until the rest take no more memory than this.
  void trim(std::size_t bytes);
  /// The same, but only with those that were sent before `time`.
  void expire(TimePoint time, std::size_t bytes);

  bool has_unsent() const { return sent_ < entries_.size(); }
  /// The next datagram, which from now on counts as sent.
  const std::string& take_unsent(TimePoint now);

  /// The first sent datagram that ends after `position`, else `sent_end()`.
  Iterator find(wire::BytePosition position);
  Iterator sent_end() { return entries_.begin() + static_cast<std::ptrdiff_t>(sent_); }
  wire::Range repairable() const { return {begin_of(0), begin_of(sent_)}; }

  Epoch epoch() const { return epoch_; }
  Sequence next() const { return end_.sequence; }
  std::size_t unsent_bytes() const { return unsent_bytes_; }

 private:
  void drop_oldest();
  wire::BytePosition begin_of(std::size_t i) const { return i < entries_.size() ? entries_[i].range.begin : end_; }

  wire::Channel channel_;
  Epoch epoch_;
  wire::BytePosition end_;
  std::deque<Entry> entries_;
  std::size_t sent_ = 0;
  std::size_t bytes_ = 0;
  std::size_t unsent_bytes_ = 0;
};

}  // namespace freshet::publish

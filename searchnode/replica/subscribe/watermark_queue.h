#pragma once

#include <map>
#include <optional>
#include <string>

#include "common/wire/datagram.h"
#include "common/wire/logged.h"

namespace freshet::replica {

/// Holds watermarks until the updates that they vouch for have been applied. Not thread-safe.
class WatermarkQueue {
 public:
  void add(Stamp stamp, Watermark watermark);
  /// Joins the parts that heartbeats bring. Throws `FormatError`.
  void add(Epoch epoch, const wire::WatermarkPart& part);
  /// Forgets those that wait.
  void drop() { waiting_.clear(); }

  /// Whether `take` would give one.
  bool has(Sequence applied, Epoch epoch) const { return newest_reached(applied, epoch) != waiting_.end(); }
  /// The newest that `applied` reaches and whose epoch is at most this. Older ones are never given afterwards.
  std::optional<Watermark> take(Sequence applied, Epoch epoch);

 private:
  using Waiting = std::map<Stamp, Watermark>;

  Waiting::const_iterator newest_reached(Sequence applied, Epoch epoch) const;

  Waiting waiting_;
  Stamp taken_;
  Stamp joining_;
  std::string joined_;
};

}  // namespace freshet::replica

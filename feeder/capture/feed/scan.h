#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "feeder/capture/source/source.h"
#include "feeder/capture/state/state_store.h"
#include "searchdb/key_cursor.h"

namespace freshet::capture {

/// Reads a whole collection chunk by chunk, then sweeps the log for documents that the primary no longer has. The
/// generation must outlive it. Not thread-safe.
class Scan {
 public:
  Scan(const Generation& generation, CollectionIndex collection, ScanState state)
      : generation_(generation), collection_(collection), state_(std::move(state)) {}

  /// Asks for a scan, for changes that may have been missed after `fresh_until`. One that is under way finishes first,
  /// so that a stream of requests cannot starve the last keys.
  void request(WallTime fresh_until);

  /// Reads a chunk, on any thread.
  using Step = std::function<Source::Chunk(Source&)>;
  /// While `state().scanning`. It gives the same chunk until `advance` has been told of that.
  Step next(pg::Connection& search, std::size_t limit);
  void advance(const Source::Chunk& chunk);

  const ScanState& state() const { return state_; }
  bool has_begun() const { return state_.after || sweeping_ || reading_; }

 private:
  void finish();

  const Generation& generation_;
  CollectionIndex collection_;
  ScanState state_;
  std::optional<WallTime> again_fresh_until_;
  std::optional<searchdb::KeyCursor> sweeping_;
  std::optional<std::vector<Key>> unswept_;  ///< of the log; empty at its end
  bool reading_ = false;
};

}  // namespace freshet::capture

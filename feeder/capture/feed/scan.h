#pragma once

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

  /// The next chunk, while `state().scanning`. If it throws, nothing is skipped.
  std::vector<Document> next(Source& source, pg::Connection& search, std::size_t limit);

  const ScanState& state() const { return state_; }
  bool has_begun() const { return state_.after || sweeping_; }

 private:
  std::vector<Document> sweep(Source& source, pg::Connection& search);
  void finish();

  const Generation& generation_;
  CollectionIndex collection_;
  ScanState state_;
  std::optional<WallTime> again_fresh_until_;
  std::optional<searchdb::KeyCursor> sweeping_;
  std::vector<Key> unswept_;
};

}  // namespace freshet::capture

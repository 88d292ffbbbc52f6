#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <vector>

#include "common/schema/watermark.h"
#include "searchnode/query/failure.h"

namespace freshet::replica {

/// How fresh a replica must be to answer.
struct Need {
  std::vector<CollectionIndex> collections = {};
  std::vector<Xid> after_xids = {};
  std::optional<std::chrono::milliseconds> max_lag = {};
  bool after_now = false;  ///< all that had committed when `sync` was made
  /// For `after_xids`, it shows that the watermark is of today's primary, whose transaction ids may have gone back.
  std::optional<Sync> sync = {};
  WallTime not_before = {};  ///< shows that by the clocks, where a sync cannot be sent

  bool awaits_commits() const { return after_now || !after_xids.empty(); }

  /// Whether a sound replica may fall short of it.
  bool is_strict() const { return awaits_commits() || max_lag.has_value(); }
};

/// The time up to which the watermark vouches for all of the collections. Empty if one of them has never been complete.
std::optional<WallTime> vouched_as_of(const Watermark& watermark, std::span<const CollectionIndex> collections);

/// Never negative, whatever the two clocks say.
std::chrono::microseconds lag_of(WallTime as_of, WallTime now);

enum class Shortfall { none, incomplete, before_commit, too_stale };

/// `watermark` is null for a replica that does not answer yet.
Shortfall shortfall_of(const Watermark* watermark, const Need& need, WallTime now);
/// The same in words, for a need that is not met.
Failure explain_shortfall(const Watermark* watermark, const Need& need, Column column, WallTime now);

/// A feeder that took over in mid-scan may not know when a stalled collection was last whole. `before` does.
void inherit_stall_times(Watermark& watermark, const Watermark& before);

}  // namespace freshet::replica

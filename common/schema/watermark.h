#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/runtime/time.h"
#include "common/schema/ids.h"
#include "common/schema/schema.h"

namespace freshet {

/// A `pg_snapshot` of the primary. The empty one sees nothing.
struct Snapshot {
  Xid xmin{};
  Xid xmax{};
  std::vector<Xid> in_progress;  ///< ascending

  /// From PostgreSQL's `xmin:xmax:a,b,c`. Throws `FormatError`.
  static Snapshot parse(std::string_view text);
  std::string to_string() const;
  /// Whether the transaction had ended when the snapshot was taken.
  bool sees(Xid xid) const;

  bool operator==(const Snapshot&) const = default;
};

/// A set of transactions whose ids lie close together.
struct XidBitmap {
  Xid first{};  ///< that of the lowest bit of the first byte
  std::string bits;

  bool contains(Xid xid) const;

  bool operator==(const XidBitmap&) const = default;
};

/// A node's request for a watermark whose poll begins later. It is answered by one with the same or a higher number.
struct Sync {
  std::uint64_t node = 0;  ///< random, for the life of its process
  std::uint64_t number = 0;

  bool is_answered_by(const std::vector<Sync>& syncs) const;

  bool operator==(const Sync&) const = default;
};

/// A collection that a watermark does not vouch for in full: it is being scanned, has a large change to work off, or
/// cannot be read.
struct Stall {
  CollectionIndex collection = 0;
  WallTime as_of{};  ///< of the last watermark that did vouch for it; the epoch if that is not known
  std::string reason;
  /// The snapshot and the syncs of an earlier poll that it does reflect, if one is known.
  Snapshot snapshot = {};
  std::vector<Sync> syncs = {};
  /// Later transactions that have changed watched rows, and whose changes it reflects.
  XidBitmap reflected = {};

  bool operator==(const Stall&) const = default;
};

/// The feeder's word that the updates of a column before `next` reflect every transaction that `snapshot` sees.
struct Watermark {
  Snapshot snapshot;
  WallTime as_of{};  ///< the primary's clock, no later than the snapshot
  Sequence next{};
  std::vector<Stall> stalls;
  /// What the feeder had heard before the poll. Empty from a feeder that does not listen.
  std::optional<std::vector<Sync>> syncs = {};

  /// Null if the watermark vouches for the collection.
  const Stall* stall_of(CollectionIndex collection) const;
  bool reflects(CollectionIndex collection, Xid xid) const;
  /// Whether the collection reflects every transaction that had committed when the sync was made.
  bool reflects(CollectionIndex collection, Sync sync) const;

  bool operator==(const Watermark&) const = default;
};

/// The stored and sent form, a `pb.Watermark`. Decoding throws `FormatError`.
std::string encode_watermark(const Watermark& watermark);
Watermark decode_watermark(std::string_view bytes);

}  // namespace freshet

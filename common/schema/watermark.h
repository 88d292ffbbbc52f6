#pragma once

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

/// A collection that a watermark does not vouch for, because it is being scanned or cannot be read.
struct Stall {
  CollectionIndex collection = 0;
  WallTime as_of{};  ///< of the last watermark that did vouch for it; the epoch if that is not known
  std::string reason;

  bool operator==(const Stall&) const = default;
};

/// The feeder's word that the updates of a column before `next` reflect every transaction that `snapshot` sees.
struct Watermark {
  Snapshot snapshot;
  WallTime as_of{};  ///< the primary's clock, no later than the snapshot
  Sequence next{};
  std::vector<Stall> stalls;

  /// Null if the watermark vouches for the collection.
  const Stall* stall_of(CollectionIndex collection) const;

  bool operator==(const Watermark&) const = default;
};

/// The stored and sent form, a `pb.Watermark`. Decoding throws `FormatError`.
std::string encode_watermark(const Watermark& watermark);
Watermark decode_watermark(std::string_view bytes);

}  // namespace freshet

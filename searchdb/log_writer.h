#pragma once

#include <optional>
#include <vector>

#include "common/schema/schema.h"
#include "common/wire/logged.h"
#include "searchdb/lease.h"

namespace freshet::searchdb {

/// Appends to one generation's log. The connection and the lease must outlive it; writers of two generations may share
/// both. After any exception it is of no further use, since the append may have committed: make another, which reads
/// where the log ends. Not thread-safe.
class LogWriter {
 public:
  LogWriter(pg::Connection& connection, Lease& lease, const Generation& generation);

  /// One fenced round trip, durable when it returns. `updates` has a list for each column, or is empty: that is the
  /// idle write which entitles a feeder to its watermark, and waits for no disk. `progress`, which must not
  /// fall, and `state` are stored in the same transaction where given. Throws `Deposed`. Hand the result to the
  /// publisher.
  Logged append(std::vector<UpdateList> updates, std::optional<Watermark> watermark,
                std::optional<std::int64_t> progress = {}, std::optional<std::string> state = {});

  Sequence next(Column column) const { return ends_[raw(column)].next; }
  /// The counter that the primary keeps too; 0 in a new generation.
  std::int64_t progress() const { return progress_; }
  /// The feeder's own bytes, for its successor; empty in a new generation.
  const std::string& state() const { return state_; }

 private:
  struct End {
    Sequence next{};
    std::int64_t weight = 0;  ///< of all that the column has ever logged, in bytes
  };

  void add_rows(const std::vector<Batch>& batches, std::vector<pg::Param>& params);
  void add_watermark(const Logged& logged, std::vector<pg::Param>& params);

  pg::Connection& connection_;
  Lease& lease_;
  GenerationId generation_;
  std::vector<End> ends_;
  std::int64_t progress_ = 0;
  std::string state_;
  std::optional<TimePoint> watermark_stored_;
};

}  // namespace freshet::searchdb

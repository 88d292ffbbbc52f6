#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "common/pg/connection.h"
#include "common/wire/logged.h"
#include "searchdb/lease.h"

namespace freshet::searchdb {

/// One column of one generation.
struct LogId {
  GenerationId generation{};
  Column column{};
};

/// How far a reader has come.
struct LogPlace {
  Sequence next{};
  /// All that it holds was logged in this epoch or before. If the update before `next` is of a later one, the log has
  /// been rewound and written anew.
  std::optional<Epoch> epoch;
};

/// Some megabytes of consecutive rows.
struct LogRows {
  std::vector<Batch> batches;         ///< the first may begin before the sequence that was asked for
  std::vector<std::int64_t> appends;  ///< the number of each batch's
  std::int64_t weight = 0;            ///< of the log up to their end
};

/// No batches if `from` is the end of the log, or has been trimmed; none that ends after `to`. Works inside a
/// transaction too.
LogRows read_rows(pg::Connection& connection, LogId log, Sequence from, Sequence to = Sequence{INT64_MAX});

struct LogPage {
  enum class Outcome {
    read,
    trimmed,   ///< the sequence has been folded into the base
    diverged,  ///< the reader holds updates that the log does not: the search DB was restored from a backup
    retired,   ///< the generation is retired or unknown; nothing else is set
  };

  Outcome outcome = Outcome::read;
  std::vector<Batch> batches;
  Sequence head{};  ///< where the log ended, as of `lease`; the batches stop there or before
  std::optional<Watermark> watermark;
  Stamp stamp;  ///< the watermark's
  LeaseState lease;
};

/// What a node that is at `from` needs to catch up. Works inside a transaction too.
LogPage read_log(pg::Connection& connection, LogId log, const LogPlace& from);

/// Streams the base and then the log's tail from one snapshot, as `Sink` describes them, and returns the place that
/// they add up to. Empty if the generation is retired or unknown.
std::optional<LogPlace> load_column(pg::Connection& connection, LogId log,
                                    const std::function<void(const UpdateList&)>& take_base,
                                    const std::function<void(const Batch&)>& take_tail);

}  // namespace freshet::searchdb

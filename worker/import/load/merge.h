#pragma once

#include "worker/import/load/bisect.h"
#include "worker/import/load/stage.h"
#include "worker/runtime/heartbeat.h"

namespace freshet::importing {

/// Throws `UsageError` unless the key identifies one row.
void require_unique_key(pg::Connection& primary, const ColumnMatcher& matcher);

/// Brings a finished stage's rows into the table. All that it is given must outlive it.
class Merge {
 public:
  struct Counts {
    std::int64_t inserted = 0;
    std::int64_t updated = 0;
    std::int64_t repeated = 0;  ///< left out for their key
    std::int64_t refused = 0;
  };

  Merge(pg::Connection& primary, const ColumnMatcher& matcher, const Stage& stage, const Reject& reject);

  Counts run(const Options& options, const worker::Heartbeat& heartbeat);

 private:
  /// Those that some rows draw from must pass the values of the others first. All else waits for success, since no
  /// rollback takes a sequence back.
  enum class Sequences { drawn_from, all };

  void fill_empty_keys();
  void drop_duplicates(const Options& options);
  void apply_all(const worker::Heartbeat& heartbeat);
  void apply(RowRange rows);
  void refuse(std::int64_t position, const std::string& problem);
  void advance_sequences(Sequences which);

  pg::Connection& primary_;
  const ColumnMatcher& matcher_;
  const Stage& stage_;
  const Reject& reject_;
  std::string key_;     ///< the stage's columns
  std::string update_;  ///< empty if the source has only the key
  std::string insert_;
  Counts counts_;
};

}  // namespace freshet::importing

#pragma once

#include <string>
#include <vector>

#include "searchdb/compactor.h"
#include "searchdb/log_reader.h"
#include "searchdb/tail.h"

namespace freshet::searchdb {

/// One pass that folds a stretch of a column's log into its base.
///
/// Each chunk is replaced in a short transaction of its own, and the tail's start moves only after the last. Meanwhile
/// some chunks are ahead of that start, which is harmless: replaying updates over a later state ends in the same
/// documents. Every transaction checks the base's revision, so that of two passes at once, one gives way.
class Fold {
 public:
  Fold(pg::Connection& connection, const CompactionLimits& limits, LogId log, std::int64_t revision)
      : connection_(connection), limits_(limits), log_(log), revision_(revision) {}

  /// Goes about as far as `to`, or as the memory limit allows. Returns how many updates it folded; 0 if it gave way.
  std::uint64_t run(Sequence from, Sequence to);

 private:
  struct End {
    Sequence next{};
    std::int64_t weight = 0;
  };
  struct Packed {
    std::string last_key;
    std::size_t bytes = 0;
    std::string block;
  };

  End read_tail(Sequence from, Sequence to);
  bool rewrite_base();
  void keep(std::string_view key, std::string_view document);
  void pack();
  bool store();
  bool claim();

  pg::Connection& connection_;
  CompactionLimits limits_;
  LogId log_;
  std::int64_t revision_;
  Tail tail_;
  std::vector<std::string> replaced_;  ///< last keys of the chunks that were read and not yet stored
  UpdateList documents_;               ///< merged and not yet packed
  std::string last_key_;               ///< the chunk key of the last of them
  std::vector<Packed> packed_;
  std::size_t unvacuumed_ = 0;
};

/// Makes the room of deleted rows reusable now, since autovacuum comes by only once a minute.
void reclaim(pg::Connection& connection, std::string_view table);

}  // namespace freshet::searchdb

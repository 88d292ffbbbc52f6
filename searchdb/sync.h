#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "common/pg/connection.h"
#include "common/schema/watermark.h"

/// How a node learns that a watermark is newer than a request, with no clock: it sends the feeder a number, and the
/// feeder repeats that in the watermarks of all polls that begin later. The way there is a `NOTIFY` in the search DB.
namespace freshet::searchdb {

/// A feeder that takes over has heard none, and any forgets one after a while. So repeat it for as long as it matters.
void send_sync(pg::Connection& search, Sync sync);

/// The feeder's end. The connection must outlive it. Not thread-safe.
class SyncListener {
 public:
  explicit SyncListener(pg::Connection& search);

  /// Takes in what has come, without waiting, and returns whether there is any that `take` has not given yet.
  bool receive();
  /// The latest of each node that has sent one lately, for a poll that is about to begin.
  std::vector<Sync> take();

 private:
  struct Heard {
    std::uint64_t number = 0;
    TimePoint at;
  };

  pg::Connection& search_;
  std::map<std::uint64_t, Heard> nodes_;
  bool has_news_ = false;
};

}  // namespace freshet::searchdb

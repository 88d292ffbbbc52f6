#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>
#include <string>
#include <thread>

#include "common/pg/connection.h"
#include "common/runtime/metrics.h"
#include "searchdb/log_reader.h"

namespace freshet::searchdb {

struct CompactionLimits {
  std::int64_t min_bytes = 4 << 20;    ///< a column's log is left alone below this, or below a quarter of its base
  std::int64_t max_bytes = 256 << 20;  ///< of log in memory at once
  std::size_t chunk_bytes = 512 << 10;
};

/// A reader needs the log from `next` on, and the documents as they were there, even if the generation is retired.
struct Hold {
  LogId log;
  Sequence next{};
};
/// Given a connection to the search DB. If it throws, nothing is compacted.
using FindHolds = std::function<std::vector<Hold>(pg::Connection&, const std::stop_token&)>;

/// Folds what is due of each live column's log into its base, trims the log, and removes retired generations. Returns
/// how many updates it folded. It takes no lock that an append needs, and is safe to interrupt or to run twice at once.
std::uint64_t compact(pg::Connection& connection, const CompactionLimits& limits = {},
                      const std::vector<Hold>& holds = {});

/// Calls `compact` every second, on a thread and a connection of its own, and outlasts outages. The feeder that holds
/// the lease keeps one. `metrics` must outlive it.
class Compactor {
 public:
  Compactor(std::string url, Metrics& metrics, FindHolds find_holds);

 private:
  std::jthread thread_;
};

}  // namespace freshet::searchdb

#pragma once

#include <cstdint>
#include <stop_token>
#include <string>

#include "common/config/cluster_config.h"
#include "common/runtime/metrics.h"
#include "common/runtime/time.h"

namespace freshet::capture {

struct FeederOptions {
  std::string primary_url;
  std::string searchdb_url;
  std::string scan_url;  ///< of a replica for scans, if there is one
  ClusterConfig cluster;
  std::string address;  ///< of its HTTP server, if it has one
  /// The time between two polls that find many changes. More gathers more into one append, for less CPU.
  Duration poll_interval{};
  Duration call_timeout{};       ///< how long a database may stay silent in a call before the lease is given up
  std::int64_t cache_bytes = 0;  ///< for all change caches together
  std::int64_t audit_rate = 0;   ///< rows a second
};

/// Stands by, and feeds whenever it can get the lease, until `stop`. It outlasts outages of both databases, and throws
/// only a `UsageError`: for what waiting cannot cure.
void run_feeder(const FeederOptions& options, Metrics& metrics, const std::stop_token& stop);

}  // namespace freshet::capture

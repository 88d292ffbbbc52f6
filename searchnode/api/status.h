#pragma once

#include <cstdint>
#include <string>

#include "common/runtime/metrics.h"
#include "searchnode/api/node_settings.h"
#include "searchnode/cluster/supervisor.h"

namespace freshet::api {

/// What a node knows of itself beside the supervisor's report.
struct NodeStats {
  std::string address;
  std::string name;  ///< its id among the members
  Column column{};
  Duration uptime{};
  std::uint64_t requests = 0;
  std::uint64_t errors = 0;
  std::size_t connections = 0;
  std::size_t pending = 0;
  std::size_t waiting = 0;
  std::size_t search_bytes = 0;
  std::size_t expensive = 0;
  std::size_t live_subscribers = 0;
  std::size_t live_searches = 0;
  NodeSettings::Status settings = {};
};

/// The JSON that a node announces.
std::string node_status(const cluster::NodeReport& report, const NodeStats& stats);
/// The body of `/v1/status`.
std::string cluster_status(const cluster::NodeReport& report, const NodeStats& stats);
/// Sets the gauges that are worth computing only when somebody asks.
void update_gauges(Metrics& metrics, const cluster::NodeReport& report, const NodeStats& stats);

}  // namespace freshet::api

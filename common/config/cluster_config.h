#pragma once

#include <chrono>
#include <cstdint>
#include <stop_token>
#include <string>

#include "common/config/config.h"
#include "common/schema/ids.h"
#include "common/wire/address.h"

namespace freshet {

enum class Transport { multicast, unicast };

/// `[cluster]`
struct ClusterConfig {
  std::uint32_t columns = 1;
  Transport transport = Transport::multicast;
  std::string interface = "127.0.0.1";  ///< this host's address, its device or a name for it
  std::string group = "239.255.70.1";   ///< column 0's; column n has the nth address after it
  std::uint16_t port = 7470;
  std::uint16_t feeder_port = 0;  ///< where a feeder takes NAKs; 0: any free port
  std::uint32_t ttl = 1;
  std::uint32_t datagram_bytes = 1400;
  std::uint32_t rate_mbps = 1000;  ///< the most that a feeder sends, in megabits a second
  std::uint32_t repair_mb = 64;    ///< what a feeder keeps in memory to answer NAKs
  std::chrono::milliseconds lease{1200};
  bool encrypt = false;  ///< this process sends nothing in the clear, and takes no call or NAK that came so
};

ClusterConfig read_cluster(const Config& config);
/// Where a column's datagrams go under multicast.
wire::Address group_of(const ClusterConfig& cluster, Column column);
/// Waits until this host has `interface`, and leaves its address there. False after a stop.
bool settle_interface(ClusterConfig& cluster, const std::stop_token& stop);

}  // namespace freshet

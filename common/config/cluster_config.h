#pragma once

#include <cstdint>
#include <string>

#include "common/config/config.h"

namespace freshet {

enum class Transport { multicast, unicast };

/// `[cluster]`
struct ClusterConfig {
  std::uint32_t columns = 1;
  Transport transport = Transport::multicast;
  std::string interface = "127.0.0.1";
  std::string group = "239.255.70.1";  ///< column 0's; column n has the nth address after it
  std::uint16_t port = 7470;
};

ClusterConfig read_cluster(const Config& config);

}  // namespace freshet

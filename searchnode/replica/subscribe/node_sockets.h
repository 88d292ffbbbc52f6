#pragma once

#include <optional>

#include "common/config/cluster_config.h"
#include "common/wire/interfaces.h"
#include "common/wire/udp_socket.h"

namespace freshet::replica {

/// Where a node hears its column, and whence it sends NAKs. Under unicast they are one socket, on any free port.
class NodeSockets {
 public:
  NodeSockets(const ClusterConfig& cluster, Column column) : own_({wire::resolve_interface(cluster.interface)}) {
    if (cluster.transport == Transport::multicast) {
      group_.emplace(group_of(cluster, column)).join(own_.address().host);
    }
  }

  wire::UdpSocket& in() { return group_ ? *group_ : own_; }
  wire::UdpSocket& out() { return own_; }

 private:
  wire::UdpSocket own_;
  std::optional<wire::UdpSocket> group_;
};

}  // namespace freshet::replica

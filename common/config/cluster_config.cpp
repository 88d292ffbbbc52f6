#include "common/config/cluster_config.h"

#include <fmt/core.h>

#include "common/runtime/error.h"
#include "common/schema/ids.h"
#include "common/wire/interfaces.h"

namespace freshet {

ClusterConfig read_cluster(const Config& config) {
  const ConfigValue table = config["cluster"];
  table.allow_only({"columns", "transport", "interface", "group", "port", "feeder_port", "ttl", "datagram_bytes",
                    "rate_mbps", "repair_mb", "lease", "encrypt"});
  ClusterConfig cluster;
  const auto read = [&]<typename T>(std::string_view key, T& target, std::int64_t min, std::int64_t max) {
    target = static_cast<T>(table[key].integer(min, max, target));
  };
  read("columns", cluster.columns, 1, kMaxColumns);
  read("port", cluster.port, 1, 65535);
  read("feeder_port", cluster.feeder_port, 0, 65535);
  read("ttl", cluster.ttl, 1, 255);
  read("datagram_bytes", cluster.datagram_bytes, 512, 8972);
  read("rate_mbps", cluster.rate_mbps, 1, 100'000);
  read("repair_mb", cluster.repair_mb, 1, 65'536);
  cluster.transport = static_cast<Transport>(table["transport"].one_of({"multicast", "unicast"}, 0));
  cluster.interface = table["interface"].string(cluster.interface);
  cluster.encrypt = table["encrypt"].boolean(false);

  cluster.lease = table["lease"].duration(cluster.lease);
  if (cluster.lease < std::chrono::milliseconds(200) || cluster.lease > std::chrono::minutes(10)) {
    table["lease"].fail("must be between 200ms and 10m");
  }

  cluster.group = table["group"].string(cluster.group);
  const std::optional<wire::Host> group = wire::parse_host(cluster.group);
  if (!group || !wire::is_multicast(*group) || !wire::is_multicast(*group + (cluster.columns - 1))) {
    table["group"].fail(
        fmt::format("\"{}\" is not the first of {} multicast addresses; use one like 239.255.70.1 or ff15::70:1",
                    cluster.group, cluster.columns));
  }
  return cluster;
}

wire::Address group_of(const ClusterConfig& cluster, Column column) {
  return {wire::parse_host(cluster.group).value() + raw(column), cluster.port};
}

bool settle_interface(ClusterConfig& cluster, const std::stop_token& stop) {
  const bool group_is_v6 = group_of(cluster, Column{}).host.is_v6();
  const auto suits = [&](wire::Host host) {
    return cluster.transport == Transport::unicast || host.is_v6() == group_is_v6;
  };
  if (const std::optional<wire::Host> literal = wire::parse_host(cluster.interface); literal && !suits(*literal)) {
    throw UsageError(fmt::format(
        R"(the interface {} cannot reach the group {}; set cluster.group = "{}", or cluster.transport = "unicast")",
        cluster.interface, cluster.group, group_is_v6 ? "239.255.70.1" : "ff15::70:1"));
  }
  const std::optional<wire::Host> host = wire::await_interface(cluster.interface, stop, suits);
  if (host) cluster.interface = host->to_string();
  return host.has_value();
}

}  // namespace freshet

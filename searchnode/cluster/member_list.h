#pragma once

#include <map>
#include <string>
#include <vector>

#include "searchdb/membership.h"
#include "searchnode/cluster/topology.h"

namespace freshet::cluster {

/// The cluster's nodes as the search DB has listed them, and from that the routes to each column. It holds no clock.
/// Not thread-safe.
class MemberList {
 public:
  MemberList(std::string own_address, Column own_column)
      : own_address_(std::move(own_address)), own_column_(own_column) {}

  /// A node that is no longer listed stays for a while as a last resort: the list may only just have been wiped.
  void update(const std::vector<searchdb::Member>& members, TimePoint now);

  std::vector<std::vector<ReplicaRoute>> routes(const Generation& generation) const;
  /// Whether each column has a live node that is ready.
  bool covers(const Generation& generation) const;

 private:
  struct Entry {
    std::shared_ptr<Peer> peer;  ///< null for this node
    Column column{};
    bool alive = false;
    std::vector<GenerationId> ready = {};
    std::map<GenerationId, double> lag_ms = {};
    TimePoint listed_at{};

    bool serves(GenerationId id) const;
  };

  ReplicaRoute::Standing standing_of(const Entry& entry, GenerationId id) const;

  std::string own_address_;
  Column own_column_;
  std::map<std::string, Entry> entries_;  ///< by address
};

}  // namespace freshet::cluster

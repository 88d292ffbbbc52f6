#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "common/runtime/endpoint.h"
#include "searchnode/cluster/side_table_follower.h"
#include "searchnode/parse/catalog.h"
#include "searchnode/replica/replica.h"

namespace freshet::cluster {

/// Another node, and how our calls to it have fared. Shared by all loops, and by one topology after another.
struct Peer {
  Endpoint endpoint;
  std::atomic<int> calls = 0;  ///< unanswered; a frozen node collects them, and so is chosen last
  std::atomic<TimePoint> failing_until = TimePoint{};
};

/// One of a column's nodes.
struct ReplicaRoute {
  /// What the search DB's members say of it. The better comes first.
  enum class Standing { sound, lagging, loading, gone };

  std::shared_ptr<Peer> peer;  ///< null for this node
  Standing standing = Standing::sound;
};

/// Where the columns of one generation are.
struct Layout {
  std::shared_ptr<const parse::Catalog> catalog;
  std::string secret;                              ///< for the calls that name this generation
  std::shared_ptr<replica::Replica> replica;       ///< null if the generation has too few columns to give this node one
  std::vector<std::vector<ReplicaRoute>> columns;  ///< the nodes of each
  std::shared_ptr<const SideTableFollower> side_tables = nullptr;  ///< null if the replica has none to follow

  const Generation& generation() const { return catalog->generation(); }
};

/// What a node knows of the cluster at one moment. Immutable.
struct Topology {
  std::vector<std::shared_ptr<const Layout>> layouts;
  /// The search DB's current generation.
  std::shared_ptr<const Layout> current;
  /// What searches read: the current generation, or the one before while that is whole and the current is not.
  std::shared_ptr<const Layout> serving;

  std::shared_ptr<const Layout> find(GenerationId id) const;
  /// Those that a caller may prove.
  std::vector<std::string> secrets() const;
};

enum class Balance { by_load, steady };

/// The order in which to try a column's nodes: the sound before the doubtful, this node before others, the idle before
/// the busy unless `steady`, and equals in turn.
std::vector<const ReplicaRoute*> rank_routes(const std::vector<ReplicaRoute>& routes, bool local_ready,
                                             std::size_t turn, TimePoint now, Balance balance = Balance::by_load);

}  // namespace freshet::cluster

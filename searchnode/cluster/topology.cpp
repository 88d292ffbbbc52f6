#include "searchnode/cluster/topology.h"

#include <algorithm>
#include <tuple>

#include "common/runtime/secrets.h"

namespace freshet::cluster {

std::shared_ptr<const Layout> Topology::find(GenerationId id) const {
  const auto found = std::ranges::find(layouts, id, [](const auto& layout) { return layout->generation().id; });
  return found == layouts.end() ? nullptr : *found;
}

std::vector<std::string> Topology::secrets() const {
  std::vector<std::string> all;
  for (const auto& layout : layouts) {
    for (const std::string_view part : split_secret(layout->secret)) all.emplace_back(part);
  }
  return all;
}

std::vector<const ReplicaRoute*> rank_routes(const std::vector<ReplicaRoute>& routes, bool local_ready,
                                             std::size_t turn, TimePoint now, Balance balance) {
  using Standing = ReplicaRoute::Standing;
  if (routes.size() == 1) return {routes.data()};
  // Other threads change the peers meanwhile, so each is read once.
  std::vector<std::tuple<Standing, int, std::size_t, const ReplicaRoute*>> ranks;
  for (std::size_t i = 0; i < routes.size(); ++i) {
    const ReplicaRoute& route = routes[(i + turn) % routes.size()];
    if (!route.peer) {
      ranks.emplace_back(local_ready ? route.standing : Standing::loading, -1, i, &route);
    } else {
      const bool failing = now < route.peer->failing_until.load();
      const int calls = balance == Balance::by_load ? route.peer->calls.load() : 0;
      ranks.emplace_back(failing ? Standing::gone : route.standing, calls, i, &route);
    }
  }
  std::ranges::sort(ranks);
  std::vector<const ReplicaRoute*> order(ranks.size());
  std::ranges::transform(ranks, order.begin(), [](const auto& rank) { return std::get<const ReplicaRoute*>(rank); });
  return order;
}

}  // namespace freshet::cluster

#include "feeder/capture/derive/route.h"

#include <algorithm>
#include <map>
#include <set>

namespace freshet::derive {
namespace {

constexpr int kKeyJoinCost = 1;
/// Such as by a tenant's id, which reaches far more rows than a longer way by keys would.
constexpr int kOtherJoinCost = 10;
constexpr int kCrossJoinCost = 1000;

/// A route in the making.
struct Path {
  std::vector<OccurrenceId> visited;  ///< the start, then the joins
  std::set<ClassId> known;
  int cost = 0;
};

class RouteFinder {
 public:
  RouteFinder(const JoinGraph& graph, const Links& links, const std::vector<bool>& usable)
      : graph_(graph), links_(links), usable_(usable) {
    for (const ClassMember& member : links.members) {
      if (!links.literals.contains(member.of)) classes_[member.occurrence].insert(member.of);
    }
  }

  std::optional<Path> find(OccurrenceId start) const {
    Path path{{start}};
    for (const ClassMember& member : links_.members) {
      // A trigger cannot note an array's elements.
      if (member.occurrence == start && !member.element) path.known.insert(member.of);
    }
    std::vector<ClassId> unreached;
    bool linked = false;
    for (const KeyPart& part : links_.key) {
      for (const ClassId term : part.terms) {
        if (links_.literals.contains(term) && !path.known.contains(term)) continue;
        std::optional<Path> longer = reach(path, term);
        linked |= longer.has_value();
        longer ? void(path = std::move(*longer)) : unreached.push_back(term);
      }
    }
    if (!linked) return std::nullopt;
    for (const ClassId term : unreached) {
      const auto holder = std::ranges::find_if(
          classes_, [&](const auto& entry) { return usable_[entry.first] && entry.second.contains(term); });
      if (holder == classes_.end()) return std::nullopt;
      if (!path.known.contains(term)) path = joined(path, holder->first, kCrossJoinCost);
    }
    return path;
  }

 private:
  /// Dijkstra's search, for the cheapest extension of `from` that knows `goal`.
  std::optional<Path> reach(const Path& from, ClassId goal) const {
    std::set<OccurrenceId> done;
    std::multimap<int, Path> frontier{{from.cost, from}};
    while (!frontier.empty()) {
      Path path = std::move(frontier.extract(frontier.begin()).mapped());
      if (path.known.contains(goal)) return path;
      if (!done.insert(path.visited.back()).second) continue;
      for (const auto& [next, classes] : classes_) {
        if (!usable_[next] || std::ranges::count(path.visited, next) > 0) continue;
        const auto shared = std::ranges::count_if(classes, [&](ClassId id) { return path.known.contains(id); });
        if (shared == 0 || shared == std::ssize(classes)) continue;
        Path longer = joined(path, next, is_key_join(path, next) ? kKeyJoinCost : kOtherJoinCost);
        frontier.emplace(longer.cost, std::move(longer));
      }
    }
    return std::nullopt;
  }

  Path joined(Path path, OccurrenceId next, int cost) const {
    path.visited.push_back(next);
    path.known.insert(classes_.at(next).begin(), classes_.at(next).end());
    path.cost += cost;
    return path;
  }

  bool is_key_join(const Path& path, OccurrenceId next) const {
    return gives_primary_key(path.known, next) || gives_primary_key(classes_.at(next), path.visited.back());
  }

  bool gives_primary_key(const std::set<ClassId>& classes, OccurrenceId occurrence) const {
    bool has_key = false;
    for (const auto& [number, attribute] : graph_.occurrences[occurrence].relation->attributes) {
      if (!attribute.in_primary_key) continue;
      has_key = std::ranges::any_of(links_.members, [&, wanted = &attribute](const ClassMember& member) {
        return member.occurrence == occurrence && member.attribute == wanted &&
               (classes.contains(member.of) || links_.literals.contains(member.of));
      });
      if (!has_key) break;
    }
    return has_key;
  }

  const JoinGraph& graph_;
  const Links& links_;
  const std::vector<bool>& usable_;
  std::map<OccurrenceId, std::set<ClassId>> classes_;  ///< without the constant ones, which link nothing
};

/// One for each case; none unless every case has one.
std::vector<KeyRoute> routes_of(const JoinGraph& graph, OccurrenceId start, const std::vector<bool>& usable) {
  const auto has_route = [&](const Links& links) {
    const std::optional<KeyRoute> route = find_route(graph, start, links, usable);
    return route && route->cost < kCrossJoinCost;
  };
  std::vector<KeyRoute> routes;
  for (const Links& links : cases_of(graph, start, has_route)) {
    std::optional<KeyRoute> route = find_route(graph, start, links, usable);
    if (!route) return {};
    routes.push_back(std::move(*route));
  }
  return routes;
}

}  // namespace

std::optional<KeyRoute> find_route(const JoinGraph& graph, OccurrenceId start, const Links& links,
                                   const std::vector<bool>& usable) {
  const std::optional<Path> path = RouteFinder(graph, links, usable).find(start);
  if (!path) return std::nullopt;
  return KeyRoute{start, links, {path->visited.begin() + 1, path->visited.end()}, path->cost};
}

std::vector<std::vector<KeyRoute>> plan_routes(const JoinGraph& graph) {
  const std::size_t count = graph.occurrences.size();
  std::vector<std::vector<KeyRoute>> routes(count);
  std::vector<bool> settled(count);
  std::vector<OccurrenceId> open;
  for (OccurrenceId id = 0; id < count; ++id) {
    std::vector<bool> others(count, true);
    others[id] = false;
    settled[id] = routes_of(graph, id, others).empty();
    if (!settled[id]) open.push_back(id);
  }
  while (!open.empty()) {
    std::map<int, std::map<OccurrenceId, std::vector<KeyRoute>>> by_cost;
    for (const OccurrenceId id : open) {
      std::vector<KeyRoute> found = routes_of(graph, id, settled);
      if (found.empty()) continue;
      const int cost = std::ranges::max(found, {}, &KeyRoute::cost).cost;
      by_cost[cost][id] = std::move(found);
    }
    if (by_cost.empty()) {
      // The rest need one another, as in a cross join whose key has a part from each side. One must do without.
      settled[open.back()] = true;
    } else {
      for (auto& [id, found] : by_cost.begin()->second) {
        routes[id] = std::move(found);
        settled[id] = true;
      }
    }
    std::erase_if(open, [&](OccurrenceId id) -> bool { return settled[id]; });
  }
  return routes;
}

}  // namespace freshet::derive

#pragma once

#include <optional>
#include <vector>

#include "feeder/capture/derive/links.h"

namespace freshet::derive {

/// The way from a changed row to the keys of the documents that it may bear on.
struct KeyRoute {
  OccurrenceId start = 0;
  Links links;
  std::vector<OccurrenceId> joins = {};  ///< in order; none if the row itself has the key
  int cost = 0;                          ///< grows with the number of rows that it may reach
};

/// The cheapest route that joins only `usable` occurrences, if there is one.
std::optional<KeyRoute> find_route(const JoinGraph& graph, OccurrenceId start, const Links& links,
                                   const std::vector<bool>& usable);

/// The routes of each occurrence: several where they pass through a union, and none where there is no way.
///
/// A route is followed after the commit, when rows on it may have changed or gone. Those rows then have notes of their
/// own, with their old values, and the one nearest to the document finds it. That needs the routes to be free of
/// cycles: a route joins only occurrences that were given theirs, or found to have none, before it.
std::vector<std::vector<KeyRoute>> plan_routes(const JoinGraph& graph);

}  // namespace freshet::derive

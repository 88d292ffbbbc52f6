#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace freshet::api {

enum class RouteId {
  search,
  multi_search,
  document,
  suggest,
  live,
  instant_queries,
  instant_query,
  instant_facet,
  instant_events,
  click,
  analytics,
  status,
  metrics,
  openapi,
  health,
  ready,
  peer_column,
  peer_watch,
  peer_documents,
};

/// Who may call a route.
enum class Audience { anybody, keys, admins, peers };

struct Route {
  RouteId id{};
  std::string_view name;     ///< in metrics
  std::string_view pattern;  ///< a `{name}` stands for one segment
  std::string_view methods;  ///< as in an `Allow` header
  Audience audience{};

  bool allows(std::string_view method) const;
  bool is_instantsearch() const { return pattern.starts_with("/1/"); }
};

/// In the order of `RouteId`.
std::span<const Route> routes();

struct Match {
  const Route* route = nullptr;
  std::array<std::string_view, 2> segments = {};  ///< into the path, still percent-encoded
};

std::optional<Match> match_route(std::string_view path);

}  // namespace freshet::api

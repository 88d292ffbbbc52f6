#include "searchnode/api/routes.h"

#include "searchnode/cluster/remote_column.h"
#include "searchnode/live/monitor.h"

namespace freshet::api {
namespace {

constexpr auto kRoutes = std::to_array<Route>({
    {RouteId::search, "search", "/v1/collections/{collection}/search", "GET, POST", Audience::keys},
    {RouteId::multi_search, "multi_search", "/v1/multi-search", "POST", Audience::keys},
    {RouteId::document, "document", "/v1/collections/{collection}/docs/{id}", "GET", Audience::keys},
    {RouteId::suggest, "suggest", "/v1/collections/{collection}/suggest", "GET, POST", Audience::keys},
    {RouteId::live, "live", "/v1/collections/{collection}/live", "GET, POST", Audience::keys},
    {RouteId::instant_queries, "instant_queries", "/1/indexes/*/queries", "POST", Audience::keys},
    {RouteId::instant_query, "instant_query", "/1/indexes/{index}/query", "POST", Audience::keys},
    {RouteId::instant_facet, "instant_facet", "/1/indexes/{index}/facets/{facet}/query", "POST", Audience::keys},
    {RouteId::instant_events, "instant_events", "/1/events", "POST", Audience::keys},
    {RouteId::click, "click", "/v1/collections/{collection}/clicks", "POST", Audience::keys},
    {RouteId::analytics, "analytics", "/v1/analytics", "GET", Audience::admins},
    {RouteId::status, "status", "/v1/status", "GET", Audience::admins},
    {RouteId::metrics, "metrics", "/metrics", "GET", Audience::admins},
    {RouteId::openapi, "openapi", "/openapi.json", "GET", Audience::keys},
    {RouteId::health, "health", "/healthz", "GET", Audience::anybody},
    {RouteId::ready, "ready", "/readyz", "GET", Audience::anybody},
    {RouteId::peer_column, "peer_column", cluster::kColumnPath, "POST", Audience::peers},
    {RouteId::peer_watch, "peer_watch", live::kWatchPath, "POST", Audience::peers},
    {RouteId::peer_documents, "peer_documents", "/internal/documents", "POST", Audience::peers},
});

std::optional<Match> match_pattern(const Route& route, std::string_view path) {
  Match match{&route};
  std::string_view pattern = route.pattern;
  for (std::size_t found = 0;; ++found) {
    const std::size_t brace = pattern.find('{');
    if (brace == std::string_view::npos) return path == pattern ? std::optional(match) : std::nullopt;
    if (!path.starts_with(pattern.substr(0, brace))) return std::nullopt;
    path.remove_prefix(brace);
    pattern.remove_prefix(pattern.find('}') + 1);
    match.segments.at(found) = path.substr(0, path.find('/'));
    path.remove_prefix(match.segments.at(found).size());
  }
}

}  // namespace

bool Route::allows(std::string_view method) const {
  return (method == "GET" || method == "POST") && methods.find(method) != std::string_view::npos;
}

std::span<const Route> routes() {
  return kRoutes;
}

std::optional<Match> match_route(std::string_view path) {
  for (const Route& route : kRoutes) {
    if (const std::optional<Match> match = match_pattern(route, path)) return match;
  }
  return std::nullopt;
}

}  // namespace freshet::api

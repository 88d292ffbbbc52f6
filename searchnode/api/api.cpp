#include "searchnode/api/api.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/expression/token_stream.h"
#include "common/http/gzip.h"
#include "common/http/health_server.h"
#include "common/http/signature.h"
#include "common/http/url.h"
#include "common/runtime/error.h"
#include "searchnode/api/analytics_routes.h"
#include "searchnode/api/console/console.h"
#include "searchnode/api/cors.h"
#include "searchnode/api/credential.h"
#include "searchnode/api/documents.h"
#include "searchnode/api/event_stream.h"
#include "searchnode/api/instantsearch/instantsearch.h"
#include "searchnode/api/native/operations.h"
#include "searchnode/api/openapi.h"
#include "searchnode/cluster/local_column.h"
#include "searchnode/cluster/remote_column.h"

namespace freshet::api {
namespace {

/// Peers may send more: a plan can be larger than the request that it was made from.
constexpr std::size_t kMaxClientBodyBytes = 1 << 20;
constexpr std::string_view kBinaryType = "application/octet-stream";

std::unique_ptr<coordinate::Operation> start_operation(const parse::RequestContext& context, RouteId route,
                                                       const std::array<std::string, 2>& segments,
                                                       const http::Request& request) {
  const parse::RequestText text{request.query(), request.body};
  switch (route) {
    case RouteId::multi_search:
      return start_multi_search(context, text);
    case RouteId::document:
      return start_document(context, segments[0], segments[1], text);
    case RouteId::suggest:
      return start_suggest(context, segments[0], text);
    case RouteId::instant_queries:
      return instantsearch::start_queries(context, request.body);
    case RouteId::instant_query:
      return instantsearch::start_query(context, segments[0], request.body);
    case RouteId::instant_facet:
      return instantsearch::start_facet_query(context, segments[0], segments[1], request.body);
    default:
      return start_search(context, segments[0], text);
  }
}

}  // namespace

/// Counts a search as pending until it is answered. It belongs to the search's loop.
class Api::Admission {
 public:
  explicit Admission(Api& api) : api_(api) { ++*count_; }

  /// Throws `QueryError`. Those that really wait have a limit of their own, at the column; this one only bounds how
  /// many can wait for other nodes.
  void make_strict() {
    if (count_ == &api_.strict_) return;  // A request may be read again, on any thread.
    const HttpConfig& config = api_.parts_.settings.http();
    if (api_.strict_ >= config.max_pending + config.limits.waiting) {
      throw QueryError(cluster::too_many_waiting(config.limits).detail, Problem::overloaded);
    }
    --*std::exchange(count_, &api_.strict_);
    ++*count_;
  }

  /// Cancels the search if it is not yet answered and its client goes.
  void watch(http::Exchange& exchange, std::shared_ptr<execute::Budget> budget) const {
    if (count_ != nullptr) exchange.on_hang_up([budget = std::move(budget)] { budget->cancel(); });
  }

  void end() { --*std::exchange(count_, nullptr); }

 private:
  Api& api_;
  std::atomic<std::size_t>* count_ = &api_.plain_;
};

void Api::handle(const std::shared_ptr<http::Exchange>& exchange) {
  const http::Request& request = exchange->request();
  Call call{exchange, &parts_.request_metrics, Clock::now(),
            cors_headers(parts_.settings.http().cors_origins, request)};
  const std::optional<Match> match = match_route(request.path());
  const bool is_for_clients =
      !match || match->route->audience == Audience::keys || match->route->audience == Audience::admins;
  if (is_for_clients && !parts_.settings.http().tls_cert.empty() && !exchange->is_encrypted()) {
    return call.refuse(Problem::tls_required, "this node has a certificate; use https://");
  }
  if (!match) return serve_unrouted(call);
  if (request.method == "OPTIONS") {
    return call.respond(preflight(parts_.settings.http().cors_origins, request, match->route->methods));
  }
  call.route = match->route;
  if (!call.route->allows(request.method)) {
    http::Response response =
        http::problem(Problem::method_not_allowed, fmt::format("this path takes {}", call.route->methods));
    response.headers.emplace_back("Allow", call.route->methods);
    return call.respond(std::move(response));
  }
  if (!admit(call)) return;
  if (expression::same_word(request.header("Content-Encoding"), "gzip")) {
    std::optional<std::string> body = http::gunzip(request.body, kMaxClientBodyBytes);
    if (!body) return call.refuse(Problem::malformed_request, "the body is not intact gzip, as Content-Encoding says");
    call.unpacked = std::make_shared<http::Request>(
        http::Request{request.method, request.target, request.headers, std::move(*body)});
  }
  if (call.route->audience != Audience::peers && call.request().body.size() > kMaxClientBodyBytes) {
    return call.refuse(Problem::body_too_large, fmt::format("the body takes more than {} bytes", kMaxClientBodyBytes));
  }
  auto first = http::decode_segment(match->segments[0]);
  auto second = http::decode_segment(match->segments[1]);
  if (!first || !second) return call.refuse(Problem::malformed_request, "a % in the path must be written as %25");
  dispatch(std::move(call), {std::move(*first), std::move(*second)});
}

void Api::serve_unrouted(const Call& call) const {
  const std::optional<console::ConsolePage> page = console::find_page(call.request().path());
  if (!page || call.request().method != "GET") {
    return call.refuse(Problem::unknown_route,
                       fmt::format("nothing is at {}; /openapi.json lists the routes", call.request().path()));
  }
  call.respond({.content_type = page->content_type,
                .body = std::string(page->body),
                .headers = {{"Content-Security-Policy", std::string(console::content_security_policy)}}});
}

bool Api::admit(Call& call) const {
  const Audience audience = call.route->audience;
  if (audience == Audience::anybody) return true;
  if (audience == Audience::peers) return admit_peer(call);
  try {
    call.grant = parts_.keyring.current()->admit(credential_of(call.request(), *call.route), wall_now());
  } catch (const AccessDenied& denied) {
    call.refuse(denied.problem(), denied.what());
    return false;
  }
  if (audience == Audience::keys || call.grant.admin) return true;
  call.refuse(Problem::forbidden, "this needs a key with admin = true");
  return false;
}

// A link is checked at every call, since it may outlast its secret.
bool Api::admit_peer(Call& call) const {
  const std::string_view proven = call.exchange->proven_secret();
  if (proven.empty() && parts_.supervisor.encrypts()) {
    call.refuse(Problem::unknown_route, "this node has cluster.encrypt, and takes no plain calls; upgrade the caller");
    return false;
  }
  call.grant.admin = std::ranges::any_of(parts_.supervisor.topology()->secrets(), [&](const std::string& secret) {
    return proven.empty() ? http::is_signed(call.request(), secret) : proven == secret;
  });
  if (!call.grant.admin) {
    call.refuse(Problem::unknown_route, "the request is not signed for a generation that this node holds");
  }
  return call.grant.admin;
}

void Api::dispatch(Call call, Segments segments) {
  switch (call.route->id) {
    case RouteId::health:
      return call.respond({.body = R"({"status":"ok"})"});
    case RouteId::ready: {
      const std::string obstacle = parts_.supervisor.report()->obstacle;
      return obstacle.empty() ? call.respond({.body = R"({"status":"ready"})"})
                              : call.refuse(Problem::unavailable, obstacle);
    }
    case RouteId::status:
      return call.respond({.body = cluster_status(*parts_.supervisor.report(), parts_.stats())});
    case RouteId::metrics:
      update_gauges(parts_.metrics, *parts_.supervisor.report(), parts_.stats());
      return call.respond({.content_type = http::kMetricsType, .body = parts_.metrics.render()});
    case RouteId::openapi:
      return call.respond({.body = openapi_document(*parts_.supervisor.topology(), call.grant.scope.get())});
    case RouteId::live:
      return follow(std::move(call), segments[0]);
    case RouteId::instant_events:
    case RouteId::click:
    case RouteId::analytics:
      return serve_analytics(call, segments[0], parts_.supervisor, parts_.analytics);
    case RouteId::peer_column:
    case RouteId::peer_watch:
    case RouteId::peer_documents:
      return serve_peer(call);
    default:
      return search(std::move(call), std::move(segments));
  }
}

bool Api::has_room(const Call& call) {
  const HttpConfig& config = parts_.settings.http();
  if (plain_.load(std::memory_order_relaxed) >= config.max_pending) {
    call.refuse(Problem::overloaded, fmt::format("overloaded: {} searches are in progress", config.max_pending));
    return false;
  }
  if (gauges_[call.exchange->loop().index()].is_busy(call.began) && call.exchange->waited() > config.max_queue_time) {
    call.refuse(Problem::overloaded,
                fmt::format("overloaded: the search waited more than {} ms", config.max_queue_time.count()));
    return false;
  }
  return true;
}

void Api::follow(Call call, const std::string& collection) try {
  const std::string_view query = call.request().query();
  live::LiveRequest request{collection, without_parameters(query, {"key", kHeartbeatParameter}), call.request().body,
                            call.grant.scope, start_live_search};
  const Duration heartbeat = heartbeat_of({query, request.body});
  parts_.live.subscribe(EventStream::open(std::move(call), parts_.keyring, heartbeat), std::move(request));
} catch (const QueryError& error) {
  call.refuse(error.problem(), error.what());
}

void Api::search(Call call, Segments segments) {
  if (!has_room(call)) return;
  cluster::Reactor& reactor = reactor_of(call);
  const std::shared_ptr<http::Exchange> exchange = call.exchange;
  const auto admission = std::make_shared<Admission>(*this);
  const auto budget = std::make_shared<execute::Budget>(reactor.capacity);
  coordinate::ScatterTask task{[route = call.route->id, segments = std::move(segments), &request = call.request(),
                                admission, counting = parts_.analytics](parse::RequestContext context) {
                                 context.analytics = counting;
                                 auto operation = start_operation(context, route, segments, request);
                                 if (operation->read_options().is_strict()) admission->make_strict();
                                 return operation;
                               },
                               call.grant.scope, budget};
  coordinate::scatter_gather(parts_.supervisor, reactor, std::move(task),
                             [admission, budget, call = std::move(call)](Outcome<coordinate::Gathered> outcome) {
                               auto* result = std::get_if<coordinate::Gathered>(&outcome);
                               result != nullptr ? call.respond({.body = std::move(result->body), .held = budget})
                                                 : call.fail(std::get<Failure>(outcome));
                               admission->end();
                             });
  admission->watch(*exchange, budget);
}

void Api::serve_peer(const Call& call) try {
  const std::shared_ptr<const cluster::Topology> topology = parts_.supervisor.topology();
  if (call.route->id == RouteId::peer_documents) return serve_documents(reactor_of(call), *topology, call);
  if (call.route->id == RouteId::peer_watch) {
    return parts_.live.monitor().answer(
        call.exchange->loop(), *topology, call.request().body, [call](std::optional<std::string> reply) {
          reply ? call.respond({.content_type = kBinaryType, .body = std::move(*reply)})
                : call.refuse(Problem::unknown_route, "this node does not answer for that column");
        });
  }
  serve_column(call, *topology);
} catch (const FormatError& error) {
  call.refuse(Problem::malformed_request, error.what());
}

void Api::serve_column(const Call& call, const cluster::Topology& topology) {
  if (!has_room(call)) return;
  cluster::Reactor& reactor = reactor_of(call);
  const cluster::ColumnJob job = cluster::read_column_call(call.request().body, topology, reactor.capacity);
  const auto admission = std::make_shared<Admission>(*this);
  try {
    if (job.need.is_strict()) admission->make_strict();
  } catch (const QueryError& error) {
    admission->end();
    return call.refuse(error.problem(), error.what());
  }
  cluster::answer_column_call(reactor, job, [admission, budget = job.budget, call](std::string reply) {
    call.respond({.content_type = kBinaryType, .body = std::move(reply), .held = budget});
    admission->end();
  });
  admission->watch(*call.exchange, job.budget);
}

}  // namespace freshet::api

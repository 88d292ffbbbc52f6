#include "searchnode/api/analytics_routes.h"

#include <fmt/core.h>

#include <array>
#include <charconv>

#include "common/http/loop.h"
#include "common/runtime/error.h"
#include "searchnode/analytics/analytics.h"
#include "searchnode/api/instantsearch/index_request.h"

namespace freshet::api {
namespace {

constexpr std::uint32_t kLastClickPosition = 1'000'000;
/// Both as at Algolia.
constexpr std::size_t kMaxInsightsEvents = 1000;
constexpr std::size_t kMaxClicksInEvent = 20;

analytics::Analytics& required_analytics(analytics::Analytics* analytics) {
  if (analytics == nullptr) throw QueryError("this node's config has no [analytics]", Problem::unknown_route);
  return *analytics;
}

analytics::QueryId query_id_in(const parse::Parameters& parameters, std::string_view name) {
  const auto id = analytics::QueryId::parse(parameters.text(name).value_or(""));
  if (!id) throw QueryError(fmt::format("{0} must be the {0} of an answer, exactly as it came", name));
  return *id;
}

std::uint32_t click_position(std::string_view text) {
  std::uint32_t position = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), position).ptr;
  if (end != text.data() + text.size() || position < 1 || position > kLastClickPosition) {
    throw QueryError(fmt::format("a position is from 1 to {}, not {}", kLastClickPosition, expression::quote(text)));
  }
  return position;
}

analytics::Click read_click(const parse::RequestContext& context, std::string_view collection,
                            const http::Request& request) {
  static constexpr std::array<std::string_view, 2> kParameters{"query_id", "position"};
  const parse::ScopedCollection scoped(context, collection);
  const parse::Parameters parameters({request.query(), request.body});
  parameters.allow_only({kParameters});
  const std::optional<std::string_view> position = parameters.filled("position");
  return {scoped.collection().name, query_id_in(parameters, "query_id"), position ? click_position(*position) : 0};
}

/// The insights client also sends views, conversions, and clicks that follow no search. Those give none.
void add_event_clicks(const parse::RequestContext& context, const parse::Parameters& event,
                      std::vector<analytics::Click>& clicks) {
  if (event.text("eventType") != "click" || !event.filled("queryID")) return;
  const parse::ScopedCollection scoped(context,
                                       instantsearch::split_index_name(event.text("index").value_or("")).collection);
  const analytics::QueryId id = query_id_in(event, "queryID");
  const JsonValue* positions = event.find("positions");
  if (positions == nullptr || positions->items.empty()) return clicks.push_back({scoped.collection().name, id});
  if (positions->items.size() > kMaxClicksInEvent) {
    throw QueryError(fmt::format("an event has at most {} positions", kMaxClicksInEvent));
  }
  for (const JsonValue& position : positions->items) {
    clicks.push_back({scoped.collection().name, id, click_position(position.text)});
  }
}

std::vector<analytics::Click> read_insights(const parse::RequestContext& context, std::string_view body) {
  const parse::Parameters outer({.body = body});
  const JsonValue* events = outer.find("events");
  if (events == nullptr || !events->is_array() || events->items.size() > kMaxInsightsEvents) {
    throw QueryError(fmt::format("events must be an array of at most {} objects", kMaxInsightsEvents));
  }
  std::vector<analytics::Click> clicks;
  for (const JsonValue& event : events->items) add_event_clicks(context, {"an event", event}, clicks);
  return clicks;
}

searchdb::ReportRequest read_report_request(std::string_view query) {
  static constexpr std::array<std::string_view, 4> kParameters{"collection", "days", "until", "limit"};
  using searchdb::ReportRequest;
  const parse::Parameters parameters({.query_string = query});
  parameters.allow_only({kParameters});
  ReportRequest request{std::string(parameters.text("collection").value_or("")),
                        std::string(parameters.text("until").value_or(""))};
  request.days = parameters.count("days", ReportRequest::kMaxDays).value_or(request.days);
  request.limit = parameters.count("limit", ReportRequest::kMaxQueries).value_or(request.limit);
  try {
    request.check();
  } catch (const UsageError& error) {
    throw QueryError(error.what());
  }
  return request;
}

void serve_report(const Call& call, analytics::Analytics* analytics) {
  searchdb::ReportRequest request = read_report_request(call.request().query());
  // The call belongs to its loop, so the reader's thread hands it back there and keeps no copy.
  const auto held = std::make_shared<Call>(call);
  const auto done = [held, &loop = call.exchange->loop()](analytics::Reader::Report read) {
    loop.post([call = std::exchange(*held, {}), report = std::move(read)] {
      report.problem.empty() ? call.respond({.body = report.json}) : call.refuse(Problem::unavailable, report.problem);
    });
  };
  if (!required_analytics(analytics).reader.report(std::move(request), done)) {
    throw QueryError(fmt::format("overloaded: {} reports are waiting", analytics::Reader::kMaxWaitingReports),
                     Problem::overloaded);
  }
}

}  // namespace

void serve_analytics(const Call& call, std::string_view collection, const cluster::Supervisor& supervisor,
                     analytics::Analytics* analytics) try {
  if (call.route->id == RouteId::analytics) return serve_report(call, analytics);
  analytics::Recorder& recorder = required_analytics(analytics).recorder;
  const std::shared_ptr<const cluster::Layout> layout = supervisor.topology()->serving;
  if (!layout) return call.refuse(Problem::unavailable, supervisor.report()->obstacle);
  const parse::RequestContext context{layout->catalog, call.grant.scope, wall_now()};
  if (call.route->id == RouteId::click) {
    const bool counted = recorder.record(read_click(context, collection, call.request()));
    return call.respond({.body = fmt::format(R"({{"counted":{}}})", counted)});
  }
  for (analytics::Click& click : read_insights(context, call.request().body)) recorder.record(std::move(click));
  call.respond({.body = R"({"status":200,"message":"OK"})"});
} catch (const QueryError& error) {
  call.refuse(error.problem(), error.what());
}

}  // namespace freshet::api

#include "searchnode/api/request_metrics.h"

namespace freshet::api {

RequestMetrics::RequestMetrics(Metrics& metrics) : metrics_(metrics) {
  for (const Route& route : routes()) {
    Series series{&requests(route.name, 200)};
    if (route.audience == Audience::keys || route.audience == Audience::peers) {
      series.seconds = &metrics.latency("freshet_http_request_seconds", "Time from a request to its answer",
                                        {{"route", std::string(route.name)}});
    }
    series_.push_back(series);
  }
}

prometheus::Counter& RequestMetrics::requests(std::string_view route, int status) {
  return metrics_.counter("freshet_http_requests_total", "Requests that were answered",
                          {{"route", std::string(route)}, {"status", std::to_string(status)}});
}

void RequestMetrics::record(const Route* route, int status, Duration took) {
  if (route == nullptr) return requests("other", status).Increment();
  const Series& series = series_[static_cast<std::size_t>(route->id)];
  (status == 200 ? *series.succeeded : requests(route->name, status)).Increment();
  if (series.seconds != nullptr) series.seconds->Observe(std::chrono::duration<double>(took).count());
  if (route->audience != Audience::keys) return;
  searches_.fetch_add(1, std::memory_order_relaxed);
  if (status >= 500) errors_.fetch_add(1, std::memory_order_relaxed);
}

}  // namespace freshet::api

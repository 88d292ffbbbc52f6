#include "searchdb/analytics/config.h"

namespace freshet::searchdb {

std::optional<AnalyticsConfig> read_analytics(const Config& config) {
  using namespace std::chrono_literals;
  const ConfigValue table = config["analytics"];
  if (!table) return std::nullopt;
  table.allow_only({"retention", "flush_interval", "popular_searches"});
  AnalyticsConfig analytics;
  analytics.retention = std::chrono::ceil<std::chrono::days>(table["retention"].duration(analytics.retention));
  analytics.flush_interval = table["flush_interval"].duration(analytics.flush_interval);
  if (analytics.flush_interval < 100ms || analytics.flush_interval > 1h) {
    table["flush_interval"].fail(R"(must be from "100ms" to "1h")");
  }
  analytics.popular_searches = table["popular_searches"].integer(1, 1'000'000'000, analytics.popular_searches);
  return analytics;
}

}  // namespace freshet::searchdb

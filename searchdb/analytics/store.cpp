#include "searchdb/analytics/store.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "common/json/json_writer.h"
#include "common/runtime/error.h"
#include "searchdb/analytics/add_clicks.sql.h"
#include "searchdb/analytics/add_latencies.sql.h"
#include "searchdb/analytics/add_queries.sql.h"
#include "searchdb/analytics/drop.sql.h"
#include "searchdb/analytics/migration_1.sql.h"
#include "searchdb/analytics/popular.sql.h"
#include "searchdb/analytics/prune.sql.h"
#include "searchdb/analytics/report.sql.h"

namespace freshet::searchdb {
namespace {

constexpr std::int64_t kPopularQueries = 10'000;
constexpr std::int64_t kPopularDays = 30;

/// The nth takes the schema from version n to n + 1. A released one never changes.
constexpr std::array<std::string_view, kAnalyticsVersion> kAnalyticsMigrations = {
    embedded::searchdb_analytics_migration_1_sql};

void require_analytics(pg::Connection& search) {
  if (analytics_version(search) < kAnalyticsVersion) {
    throw UsageError(
        "analytics are not set up in the search DB; with [analytics] in the config, run `freshetctl init`");
  }
}

/// A JSON array. `write` gets each day's totals, and a function that begins a row of that day.
std::string rows_of(const Totals& totals, const auto& write) {
  std::string rows;
  JsonWriter json(rows);
  json.begin_array();
  for (const auto& entry : totals) {
    write(entry.second, [&]() -> JsonWriter& {
      const auto& key = entry.first;
      return json.begin_object()
          .key("day")
          .integer(key.first.time_since_epoch().count())
          .key("collection")
          .string(key.second);
    });
  }
  json.end_array();
  return rows;
}

std::string query_rows(const Totals& totals) {
  return rows_of(totals, [](const DayTotals& day, const auto& begin_row) {
    for (const auto& [hash, query] : day.queries) {
      JsonWriter& json = begin_row();
      json.key("hash").integer(static_cast<std::int64_t>(hash));
      if (!query.text.empty()) json.key("query").string(query.text);
      json.key("searches").integer(query.searches).key("no_results").integer(query.no_results).end_object();
    }
  });
}

std::string latency_rows(const Totals& totals) {
  return rows_of(totals, [](const DayTotals& day, const auto& begin_row) {
    for (std::size_t bucket = 0; bucket < day.requests.size(); ++bucket) {
      if (day.requests[bucket] == 0) continue;
      begin_row().key("bucket").integer(bucket).key("requests").integer(day.requests[bucket]).end_object();
    }
  });
}

std::string click_rows(const Totals& totals) {
  return rows_of(totals, [](const DayTotals& day, const auto& begin_row) {
    for (const auto& [search, clicks] : day.clicks) {
      JsonWriter& json = begin_row();
      json.key("hash").integer(static_cast<std::int64_t>(search.first)).key("id").integer(search.second);
      json.key("clicks").integer(clicks.count).key("positions").integer(clicks.positions);
      json.key("position_sum").integer(clicks.position_sum).end_object();
    }
  });
}

std::optional<std::chrono::sys_days> last_day_of(const ReportRequest& request) {
  using namespace std::chrono;
  const std::optional<WallTime> time = request.until.empty() ? wall_now() : parse_time(request.until);
  if (!time || *time < sys_days(1970y / 1 / 1) || *time > sys_days(9999y / 1 / 1)) return std::nullopt;
  return floor<days>(*time);
}

}  // namespace

int analytics_version(pg::Connection& search) {
  const pg::Result found = search.exec(
      "select from pg_catalog.pg_proc p join pg_catalog.pg_namespace n on n.oid = p.pronamespace "
      "where nspname = 'freshet_analytics' and proname = 'version'");
  const std::int64_t version = found.empty() ? 0 : search.exec("select freshet_analytics.version()")[0].integer(0);
  if (version > kAnalyticsVersion) {
    throw UsageError(
        fmt::format("the schema freshet_analytics has version {}, and this build knows only {}; upgrade Freshet",
                    version, kAnalyticsVersion));
  }
  return static_cast<int>(version);
}

std::string pending_analytics_migration(pg::Connection& search) {
  std::string script;
  for (const std::string_view one : std::span(kAnalyticsMigrations).subspan(analytics_version(search))) script += one;
  return script;
}

std::string_view analytics_uninstall_script() {
  return embedded::searchdb_analytics_drop_sql;
}

void add_totals(pg::Connection& search, const Totals& totals, std::chrono::days retention) {
  require_analytics(search);
  // Nodes take turns, or they would lock the same rows in different orders.
  const std::vector<pg::Query> queries{
      {"begin isolation level read committed"},
      {"set local idle_in_transaction_session_timeout = '10s'"},
      {"select pg_catalog.pg_advisory_xact_lock(pg_catalog.hashtext('freshet_analytics'))"},
      {embedded::searchdb_analytics_add_queries_sql, {query_rows(totals)}},
      {embedded::searchdb_analytics_add_latencies_sql, {latency_rows(totals)}},
      {embedded::searchdb_analytics_add_clicks_sql, {click_rows(totals)}},
      {embedded::searchdb_analytics_prune_sql, {retention.count()}}};
  search.pipeline(queries);
  // Not in the pipeline: the server would then commit what a node that has given up waiting sends again.
  search.exec("commit");
}

void ReportRequest::check() const {
  if (days < 1 || days > kMaxDays) throw UsageError(fmt::format("days must be from 1 to {}", kMaxDays));
  if (limit < 0 || limit > kMaxQueries) throw UsageError(fmt::format("limit must be from 0 to {}", kMaxQueries));
  if (!last_day_of(*this)) throw UsageError("until must be a date, such as 2026-12-24");
}

std::string read_report(pg::Connection& search, const ReportRequest& request) {
  request.check();
  require_analytics(search);
  const std::int64_t last = last_day_of(request)->time_since_epoch().count();
  return search
      .exec(embedded::searchdb_analytics_report_sql,
            {request.collection, last - request.days + 1, last, request.limit})[0]
      .text(0);
}

PopularQueries read_popular(pg::Connection& search, std::int64_t least_searches) {
  require_analytics(search);
  PopularQueries popular;
  const pg::Result rows =
      search.exec(embedded::searchdb_analytics_popular_sql, {least_searches, kPopularQueries, kPopularDays});
  for (const pg::Row& row : rows)
    popular[row.text(0)].push_back({row.text(1), static_cast<std::uint64_t>(row.integer(2))});
  for (auto& [collection, queries] : popular) std::ranges::sort(queries, {}, &PopularQuery::text);
  return popular;
}

}  // namespace freshet::searchdb

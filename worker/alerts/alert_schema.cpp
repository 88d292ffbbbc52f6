#include "worker/alerts/alert_schema.h"

#include <fmt/core.h>

#include <array>
#include <set>

#include "common/config/alert_config.h"
#include "common/pg/sql_text.h"
#include "worker/alerts/register.sql.h"
#include "worker/alerts/remove.sql.h"
#include "worker/alerts/schema_v1.sql.h"
#include "worker/alerts/status.sql.h"
#include "worker/runtime/report.h"
#include "worker/runtime/statement.h"

namespace freshet::alerts {
namespace {

constexpr std::string_view kAlertsPart = "alerts";
constexpr std::array kAlertMigrations = {embedded::worker_alerts_schema_v1_sql};

std::string interval_sql(std::optional<std::chrono::milliseconds> duration) {
  return duration ? fmt::format("interval '{} milliseconds'", duration->count()) : "null::interval";
}

std::string settings_sql(const AlertConfig& alert) {
  return fmt::format("{}::text, {}::text, {}, {}, {}", pg::quote_literal(alert.name), pg::quote_literal(alert.event),
                     interval_sql(alert.again_after), alert.max_per_hour, interval_sql(alert.max_delay));
}

bool is_registered(pg::Connection& primary, const AlertConfig& alert) {
  const std::string sql = fmt::format(
      "select from freshet.alerts where (name, event, again_after, max_per_hour, max_delay) is not distinct from ({})",
      settings_sql(alert));
  return !primary.exec(sql).empty();
}

}  // namespace

std::optional<migration::SchemaPart> schema_part(const Config& config, pg::Connection& primary) {
  const std::vector<AlertConfig> alerts = read_alerts(config);
  const bool installed = worker::table_exists(primary, "freshet.alerts");
  if (alerts.empty() && !installed) return std::nullopt;
  migration::SchemaPart part{std::string(kAlertsPart), {kAlertMigrations.begin(), kAlertMigrations.end()}};
  std::set<std::string> others;
  if (installed) {
    for (const pg::Row row : primary.exec("select name from freshet.alerts")) others.insert(row.text(0));
  }
  for (const AlertConfig& alert : alerts) {
    if (others.erase(alert.name) > 0 && is_registered(primary, alert)) continue;
    part.steps.push_back({"register alert " + alert.name,
                          pg::fill(embedded::worker_alerts_register_sql, {{"settings", settings_sql(alert)}})});
  }
  for (const std::string& name : others) {
    part.steps.push_back(
        {"remove alert " + name, pg::fill(embedded::worker_alerts_remove_sql, {{"name", pg::quote_literal(name)}})});
  }
  return part;
}

void require_schema(pg::Connection& primary) {
  worker::require_version(primary, kAlertsPart, kAlertMigrations.size());
}

pg::Result read_status(pg::Connection& primary) {
  const bool installed = worker::table_exists(primary, "freshet.alerts");
  return worker::query_report(primary, {.sql = installed ? embedded::worker_alerts_status_sql : "select where false"});
}

}  // namespace freshet::alerts

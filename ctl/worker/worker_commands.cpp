#include "ctl/worker/worker_commands.h"

#include "ctl/worker/event_commands.h"
#include "ctl/worker/import_command.h"
#include "ctl/worker/job_commands.h"
#include "worker/alerts/alert_schema.h"
#include "worker/alerts/status.sql.h"
#include "worker/embedding/embedding_schema.h"
#include "worker/events/event_schema.h"
#include "worker/events/status.sql.h"
#include "worker/jobs/job_schema.h"
#include "worker/jobs/status.sql.h"
#include "worker/runtime/report.h"
#include "worker/runtime/statement.h"

namespace freshet::ctl {

std::vector<migration::SchemaPart> worker_schema_parts(const Config& config, pg::Connection& primary) {
  std::vector<migration::SchemaPart> parts = events::schema_parts(config, primary);
  parts.push_back(jobs::schema_part(config, primary));
  parts.push_back(embedding::schema_part());
  if (std::optional<migration::SchemaPart> part = alerts::schema_part(config, primary)) parts.push_back(*part);
  return parts;
}

void add_worker_commands(Command& root) {
  add_event_commands(root);
  add_job_commands(root);
  add_import_command(root);
}

std::vector<StatusSection> worker_status(pg::Connection& primary) {
  const auto section = [&](const std::string& name, std::string_view sql) -> StatusSection {
    if (!worker::table_exists(primary, "freshet." + name)) {
      return {name, "[]", ""};
    }
    const pg::Result rows = worker::query_report(primary, {.sql = sql});
    return {name, worker::as_json(rows), worker::as_table(rows)};
  };
  return {section("consumers", embedded::worker_events_status_sql), section("jobs", embedded::worker_jobs_status_sql),
          section("alerts", embedded::worker_alerts_status_sql)};
}

}  // namespace freshet::ctl

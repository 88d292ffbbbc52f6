#include "feeder/ctl/worker_commands.h"

#include "feeder/events/event_commands.h"
#include "feeder/events/event_schema.h"
#include "feeder/events/status.sql.h"
#include "feeder/import/import_command.h"
#include "feeder/jobs/job_commands.h"
#include "feeder/jobs/job_schema.h"
#include "feeder/jobs/status.sql.h"
#include "feeder/worker/report.h"
#include "feeder/worker/statement.h"

namespace freshet::ctl {

std::vector<SchemaPart> worker_schema_parts(const Config& config, pg::Connection& primary) {
  return {events::schema_part(config, primary), jobs::schema_part(config, primary)};
}

void add_worker_commands(Command& root) {
  events::add_commands(root);
  jobs::add_commands(root);
  importing::add_command(root);
}

std::vector<StatusSection> worker_status(pg::Connection& primary) {
  const auto section = [&](const std::string& name, std::string_view sql) -> StatusSection {
    if (!worker::table_exists(primary, "freshet." + name)) {
      return {name, "[]", ""};
    }
    const pg::Result rows = worker::query_report(primary, {.sql = sql});
    return {name, worker::as_json(rows), worker::as_table(rows)};
  };
  return {section("consumers", embedded::feeder_events_status_sql), section("jobs", embedded::feeder_jobs_status_sql)};
}

}  // namespace freshet::ctl

#include "worker/jobs/job_schema.h"

#include <fmt/core.h>

#include <array>

#include "common/pg/sql_text.h"
#include "worker/import/read/import_options.h"
#include "worker/jobs/job_config.h"
#include "worker/jobs/schema_v1.sql.h"
#include "worker/runtime/statement.h"

namespace freshet::jobs {
namespace {

constexpr std::string_view kJobsPart = "jobs";
constexpr std::array kJobMigrations = {embedded::worker_jobs_schema_v1_sql};

void check_job(const JobConfig& job, pg::Connection& primary) {
  if (job.kind == JobKind::import) {
    importing::check_keys(job.source["import"]);
  }
  // Of several statements, a later one may depend on what an earlier one creates.
  const bool several = job.kind != JobKind::chunks && job.sql.find(';') != std::string::npos;
  if (!job.sql.empty() && !several) {
    worker::check_statement(primary, job.source["sql"], job.sql, job.kind == JobKind::chunks ? 1 : 0);
  }
}

migration::Step registration(const JobConfig& job, pg::Connection& primary) {
  const WallTime now(std::chrono::microseconds(
      primary.exec("select (date_part('epoch', clock_timestamp()) * 1e6)::bigint")[0].integer(0)));
  return {"register job " + job.name,
          fmt::format("insert into freshet.jobs (name, schedule, next_at) values ({}, {}, {})\n"
                      "on conflict (name) do update set schedule = excluded.schedule, next_at = excluded.next_at;",
                      pg::quote_literal(job.name), pg::quote_literal(job.schedule_text()),
                      job.schedule ? pg::quote_literal(format_time(job.schedule->next_after(now))) : "null")};
}

}  // namespace

migration::SchemaPart schema_part(const Config& config, pg::Connection& primary) {
  migration::SchemaPart part{.name = std::string(kJobsPart),
                             .migrations = {kJobMigrations.begin(), kJobMigrations.end()}};
  std::map<std::string, std::string> registered;
  if (worker::table_exists(primary, "freshet.jobs")) {
    for (const pg::Row row : primary.exec("select name, schedule from freshet.jobs where schedule is not null")) {
      registered.emplace(row.text(0), row.text(1));
    }
  }
  for (const JobConfig& job : read_jobs(config)) {
    check_job(job, primary);
    if (registered[job.name] != job.schedule_text()) {
      part.steps.push_back(registration(job, primary));
    }
    registered.erase(job.name);
  }
  for (const auto& [name, schedule] : registered) {
    part.steps.push_back(
        {"retire job " + name, fmt::format("update freshet.jobs set schedule = null, next_at = null where name = {};",
                                           pg::quote_literal(name))});
  }
  return part;
}

void require_schema(pg::Connection& primary) {
  worker::require_version(primary, kJobsPart, kJobMigrations.size());
}

}  // namespace freshet::jobs

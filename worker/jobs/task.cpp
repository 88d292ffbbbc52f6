#include "worker/jobs/task.h"

#include <fmt/core.h>
#include <libpq-fe.h>

#include "common/json/json_writer.h"
#include "worker/import/import.h"
#include "worker/runtime/statement.h"
#include "worker/runtime/subprocess.h"

namespace freshet::jobs {
namespace {

std::string succeed(const Attempt& attempt, std::string result) {
  attempt.runs.succeed(attempt.run, result);
  return result;
}

/// A lone value, or else a tag such as `UPDATE 3`.
std::string summary_of(const pg::Result& result) {
  if (result.size() == 1 && result.columns() == 1) {
    return result[0].text(0);
  }
  return result.native() == nullptr ? "" : PQcmdStatus(result.native());
}

std::string run_in_transaction(const std::string& sql, const Attempt& attempt) {
  pg::Transaction transaction(attempt.primary);
  const pg::Result result = attempt.primary.script(sql);
  attempt.primary.exec("reset role");
  std::string summary = succeed(attempt, summary_of(result));
  transaction.commit();
  return summary;
}

std::string run_chunks(const std::string& sql, const Attempt& attempt) {
  const int parameters = worker::parameter_count(attempt.primary, sql);
  for (std::int64_t chunks = 1;; ++chunks) {
    attempt.heartbeat();
    pg::Transaction transaction(attempt.primary);
    const pg::Param cursor = attempt.run.cursor ? pg::Param(*attempt.run.cursor) : std::nullopt;
    const pg::Result next = attempt.primary.exec(sql, std::vector(parameters, cursor));
    if (next.columns() != 1 || next.size() > 1) {
      throw std::runtime_error(fmt::format("a chunk must return one value, its cursor, not {} rows of {} columns",
                                           next.size(), next.columns()));
    }
    if (next.empty() || next[0].is_null(0)) {
      std::string summary = succeed(attempt, fmt::format("{} chunk{}", chunks, chunks == 1 ? "" : "s"));
      transaction.commit();
      return summary;
    }
    attempt.runs.save_cursor(attempt.run, next[0].text(0));
    transaction.commit();
    attempt.run.failures = 0;
  }
}

std::string run_command(const std::string& job, const worker::Program& program, const Attempt& attempt) {
  std::string input;
  JsonWriter json(input);
  json.begin_object().key("job").string(job).key("scheduled_at").time(attempt.run.scheduled_at);
  json.key("attempt").integer(attempt.run.attempt).end_object();
  return succeed(attempt, worker::run_program(program, input + "\n", attempt.heartbeat));
}

std::string run_import(const importing::Options& options, const Attempt& attempt) {
  const importing::Hooks hooks{.heartbeat = attempt.heartbeat,
                               .before_commit = [&](const importing::Report& done) { succeed(attempt, done.text()); }};
  return importing::run(attempt.primary, options, hooks).text();
}

}  // namespace

Task make_task(const JobConfig& job, const worker::Context& context) {
  switch (job.kind) {
    case JobKind::sql:
      return std::bind_front(run_in_transaction, job.sql);
    case JobKind::chunks:
      return std::bind_front(run_chunks, job.sql);
    case JobKind::bare_sql:
      return
          [sql = job.sql](const Attempt& attempt) { return succeed(attempt, summary_of(attempt.primary.script(sql))); };
    case JobKind::command:
      return std::bind_front(run_command, job.name,
                             worker::read_program(job.source["command"], context.folder, context.primary_url));
    case JobKind::import:
      return std::bind_front(run_import, importing::read_options(job.source["import"], context.folder));
  }
  throw std::logic_error("unknown kind of job");
}

}  // namespace freshet::jobs

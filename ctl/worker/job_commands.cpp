#include "ctl/worker/job_commands.h"

#include <fmt/core.h>

#include "common/runtime/error.h"
#include "common/runtime/metrics.h"
#include "common/runtime/near_miss.h"
#include "common/runtime/stop.h"
#include "ctl/worker/job_history.sql.h"
#include "worker/jobs/job_runner.h"
#include "worker/jobs/job_schema.h"
#include "worker/jobs/status.sql.h"
#include "worker/runtime/report.h"

namespace freshet::ctl {
namespace {

struct JobArguments {
  std::string name;
  bool json = false;
  std::int64_t limit = 20;
};

pg::Connection open_job_tables(const Command& command) {
  pg::Connection primary(Config::load(command.config_path()).primary_url(), {.application = "freshetctl"});
  jobs::require_schema(primary);
  return primary;
}

jobs::JobConfig find_job(const Config& config, const std::string& name) {
  const std::vector<jobs::JobConfig> jobs = jobs::read_jobs(config);
  std::vector<std::string_view> names;
  for (const jobs::JobConfig& job : jobs) {
    if (job.name == name) {
      return job;
    }
    names.push_back(job.name);
  }
  throw UsageError(fmt::format(R"(the config has no job "{}"{})", name, did_you_mean(name, names)));
}

int run_by_hand(const std::string& config_path, const std::string& name) {
  const std::stop_token stop = stop_on_signal().get_token();
  const Config config = Config::load(config_path);
  Metrics metrics;
  worker::ProcessState shared(config.primary_url());
  jobs::JobRunner runner(find_job(config, name), {.primary_url = config.primary_url(),
                                                  .folder = std::filesystem::absolute(config_path).parent_path(),
                                                  .metrics = metrics,
                                                  .shared = shared,
                                                  .stop = stop,
                                                  .interrupt = stop});
  const jobs::JobRunner::Outcome outcome = runner.run_now();
  const std::string text = worker::printable(outcome.text);
  if (!outcome.succeeded) {
    throw std::runtime_error(fmt::format("job {} failed: {}", name, text));
  }
  fmt::print("job {} succeeded{}{}\n", name, text.empty() ? "" : ": ", text);
  return 0;
}

int print_history(const Command& command, const JobArguments& arguments) {
  pg::Connection primary = open_job_tables(command);
  if (!arguments.name.empty() && primary.exec("select from freshet.jobs where name = $1", {arguments.name}).empty()) {
    throw UsageError(fmt::format(R"(there is no job "{}"; "freshetctl jobs" lists them)", arguments.name));
  }
  return worker::print_report(
      primary, {.sql = embedded::ctl_worker_job_history_sql, .params = {arguments.name, arguments.limit}},
      arguments.json, "no runs");
}

}  // namespace

void add_job_commands(Command& root) {
  const auto arguments = std::make_shared<JobArguments>();
  Command jobs = root.subcommand("jobs", "Show and run jobs");
  for (Command list : {jobs, jobs.subcommand("list", "Show each job's schedule and latest run (the default)")}) {
    list.flag("--json", arguments->json, "Print JSON").action([root, arguments] {
      pg::Connection primary = open_job_tables(root);
      return worker::print_report(primary, {.sql = embedded::worker_jobs_status_sql}, arguments->json, "no jobs");
    });
  }
  jobs.subcommand("run", "Run a job now, in this process")
      .option("NAME", arguments->name, "The job", Command::Need::required)
      .action([root, arguments] { return run_by_hand(root.config_path(), arguments->name); });
  jobs.subcommand("history", "List runs, newest first")
      .option("NAME", arguments->name, "Only this job's")
      .option("--limit", arguments->limit, "At most so many")
      .flag("--json", arguments->json, "Print JSON")
      .action([root, arguments] { return print_history(root, *arguments); });
}

}  // namespace freshet::ctl

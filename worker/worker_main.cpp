#include <list>
#include <optional>
#include <thread>

#include "common/config/config.h"
#include "common/http/health_server.h"
#include "common/runtime/command_line.h"
#include "common/runtime/log.h"
#include "common/runtime/metrics.h"
#include "common/runtime/stop.h"
#include "common/wire/interfaces.h"
#include "worker/alerts/alert_runner.h"
#include "worker/embedding/embedding_consumer.h"
#include "worker/events/external_consumer.h"
#include "worker/events/sql_consumer.h"
#include "worker/housekeeper.h"
#include "worker/jobs/job_runner.h"

namespace freshet {
namespace {

using namespace std::chrono_literals;

/// After a stop: how long work in hand may go on, and then how long the database may take to accept it back.
constexpr Duration kGrace = 5s;
constexpr Duration kHandBack = 2s;

/// Runs the config's consumers and jobs until a stop, and waits for them to end.
void serve(const Config& config, const worker::Context& context, std::stop_source& stop, const std::string& address) {
  std::list<events::SqlConsumer> sql_consumers;
  std::list<events::ExternalConsumer> external_consumers;
  std::list<embedding::EmbeddingConsumer> embedders;
  std::list<jobs::JobRunner> runners;
  std::vector<std::jthread> job_threads;
  std::list<alerts::AlertRunner> alert_runners;
  std::optional<worker::Housekeeper> housekeeper;
  try {
    for (jobs::JobConfig& job : jobs::read_jobs(config)) {
      runners.emplace_back(std::move(job), context);
    }
    for (events::ConsumerConfig& consumer : events::read_consumers(config)) {
      if (consumer.kind == events::ConsumerKind::sql) {
        sql_consumers.emplace_back(std::move(consumer), context);
      } else if (consumer.kind == events::ConsumerKind::webhook || consumer.kind == events::ConsumerKind::command) {
        external_consumers.emplace_back(std::move(consumer), context);
      }
    }
    for (EmbedderConfig& embedder : read_embedders(config)) {
      embedders.emplace_back(std::move(embedder), context);
    }
    for (jobs::JobRunner& runner : runners) {
      job_threads.emplace_back([&runner] { runner.follow_schedule(); });
    }
    for (AlertConfig& alert : read_alerts(config)) {
      alert_runners.emplace_back(std::move(alert), context, config.searchdb_url());
    }
    housekeeper.emplace(context, config.searchdb_url(), address);
  } catch (...) {
    stop.request_stop();
    throw;
  }
  log::info("running {} consumers and {} jobs", sql_consumers.size() + external_consumers.size() + embedders.size(),
            runners.size());
  while (sleep_for(context.stop, 1h)) {
  }
  log::info("stopping");
}

int run_worker(const std::string& config_path, const std::string& listen, std::string address) {
  std::stop_source stop = stop_on_signal();
  std::stop_source interrupt;
  std::stop_source abort;
  const Config config = Config::load(config_path);
  Metrics metrics;
  worker::ProcessState shared(config.primary_url());
  const worker::Context context{.primary_url = config.primary_url(),
                                .folder = std::filesystem::absolute(config_path).parent_path(),
                                .metrics = metrics,
                                .shared = shared,
                                .stop = stop.get_token(),
                                .interrupt = interrupt.get_token(),
                                .abort = abort.get_token()};
  std::optional<http::HealthServer> health;
  if (!listen.empty()) {
    const std::optional<Endpoint> own = wire::await_listen_address(Endpoint::parse_named(listen), context.stop);
    if (!own) return 0;
    health.emplace(*own, metrics);
    // The address names this worker among the members, and a wildcard is the same on every host.
    if (address.empty() && !own->is_wildcard()) address = health->endpoint().to_string();
  }

  std::jthread escalation;
  const std::stop_callback on_stop(context.stop, [&] {
    escalation = std::jthread([&](const std::stop_token& all_ended) {
      sleep_for(all_ended, kGrace);
      interrupt.request_stop();
      sleep_for(all_ended, kHandBack);
      abort.request_stop();
    });
  });
  serve(config, context, stop, address);
  return 0;
}

}  // namespace
}  // namespace freshet

int main(int argc, char** argv) {
  freshet::CommandLine command("freshet-worker", "Runs event consumers and jobs. Any number may run.");
  std::string listen;
  std::string advertise;
  command.option("--listen", listen, "HOST:PORT for /healthz and /metrics")
      .option("--advertise", advertise, "HOST:PORT by which others reach --listen");
  command.action([&] { return freshet::run_worker(command.config_path(), listen, advertise); });
  return command.run(argc, argv);
}

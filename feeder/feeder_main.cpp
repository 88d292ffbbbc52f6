#include <optional>

#include "common/http/health_server.h"
#include "common/runtime/command_line.h"
#include "common/runtime/error.h"
#include "common/runtime/spare_memory.h"
#include "common/runtime/stop.h"
#include "common/wire/interfaces.h"
#include "feeder/capture/feeder.h"

namespace freshet {
namespace {

struct FeederArguments {
  std::string listen;
  std::string interface;
  std::string advertise;
  double poll_ms = 4;
  std::int64_t timeout_ms = 10'000;
  std::int64_t cache_mb = 256;
  std::int64_t audit_rate = 500;
};

int serve_as_feeder(const std::string& config_path, const FeederArguments& arguments) {
  if (!(arguments.poll_ms >= 0 && arguments.poll_ms <= 100)) throw UsageError("--poll-ms must be from 0 to 100");
  if (arguments.cache_mb < 0 || arguments.cache_mb > 100'000) throw UsageError("--cache-mb must be from 0 to 100000");
  if (arguments.audit_rate < 0 || arguments.audit_rate > 1'000'000)
    throw UsageError("--audit-rate must be from 0 to 1000000");
  if (arguments.timeout_ms < 1000 || arguments.timeout_ms > 3'600'000)
    throw UsageError("--timeout-ms must be from 1000 to 3600000");
  const Config config = Config::load(config_path);
  capture::FeederOptions options{
      .primary_url = config.primary_url(),
      .searchdb_url = config.searchdb_url(),
      .scan_url = config.scan_url().value_or(""),
      .cluster = read_cluster(config),
      .address = arguments.advertise,
      .poll_interval = std::chrono::microseconds(static_cast<std::int64_t>(arguments.poll_ms * 1000)),
      .call_timeout = std::chrono::milliseconds(arguments.timeout_ms),
      .cache_bytes = arguments.cache_mb << 20,
      .audit_rate = arguments.audit_rate};
  if (!arguments.interface.empty()) options.cluster.interface = arguments.interface;

  const std::stop_source stop = stop_on_signal();
  limit_spare_memory();
  const std::jthread trimmer = keep_trimming_memory();
  Metrics metrics;
  std::optional<http::HealthServer> health;
  if (!arguments.listen.empty()) {
    const auto listen = wire::await_listen_address(Endpoint::parse_named(arguments.listen), stop.get_token());
    if (!listen) return 0;
    health.emplace(*listen, metrics);
    if (options.address.empty()) options.address = health->endpoint().to_string();
  }
  if (!settle_interface(options.cluster, stop.get_token())) return 0;
  capture::run_feeder(options, metrics, stop.get_token());
  return 0;
}

}  // namespace
}  // namespace freshet

int main(int argc, char** argv) {
  freshet::FeederArguments arguments;
  freshet::CommandLine command("freshet-feeder",
                               "Polls the primary, logs its changes and publishes them. Further feeders stand by.");
  command.option("--listen", arguments.listen, "HOST:PORT for /healthz and /metrics")
      .option("--interface", arguments.interface,
              "This host's address, device or name for datagrams, in place of the config's")
      .option("--advertise", arguments.advertise, "HOST:PORT by which others reach --listen")
      .option("--poll-ms", arguments.poll_ms, "The time between polls while many transactions commit")
      .option("--timeout-ms", arguments.timeout_ms,
              "How long a database may leave a call unanswered before the lease is given up")
      .option("--cache-mb", arguments.cache_mb,
              "Memory for remembering documents, so that only changed fields are sent")
      .option("--audit-rate", arguments.audit_rate,
              "Rows a second that the audit may read from the primary; 0 turns it off")
      .environment("--audit-rate", "FRESHET_AUDIT_RATE");
  command.action([&] { return freshet::serve_as_feeder(command.config_path(), arguments); });
  return command.run(argc, argv);
}

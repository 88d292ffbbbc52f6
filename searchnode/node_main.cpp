#include <fmt/core.h>
#include <net/if.h>
#include <sys/resource.h>

#include <csignal>
#include <thread>

#include "common/runtime/command_line.h"
#include "common/runtime/error.h"
#include "common/runtime/log.h"
#include "common/runtime/spare_memory.h"
#include "common/runtime/stop.h"
#include "common/wire/interfaces.h"
#include "searchnode/api/node.h"

namespace freshet {
namespace {

struct NodeArguments {
  std::int64_t column = 0;
  std::string listen = "127.0.0.1:7480";
  std::string advertise;
  std::string interface;
  std::string data_dir;
  double checkpoint_seconds = 30;
  std::int64_t merge_mb = index::IndexOptions{}.merge_bytes >> 20;
  std::int64_t threads = std::max(1U, std::thread::hardware_concurrency());
  bool allow_anonymous = false;
};

void require_range(std::string_view option, double value, double least, double most) {
  if (!(value >= least && value <= most)) {
    throw UsageError(fmt::format("{} is {}, and must be from {} to {}", option, value, least, most));
  }
}

/// Whether `freshetctl apply` has stored any, as the search DB says, or failing that the data directory.
bool has_applied_keys(const Config& config, const NodeArguments& arguments) {
  searchdb::Settings settings;
  try {
    pg::Connection search(config.searchdb_url(), {.application = "freshet-node", .timeout = std::chrono::seconds(5)});
    if (searchdb::has_tables(search)) settings = searchdb::read_settings(search);
  } catch (const pg::Error& error) {
    log::warn("cannot ask the search DB for keys: {}", error.what());
    if (arguments.data_dir.empty()) return false;
    const replica::DataDirectory data(arguments.data_dir, static_cast<Column>(arguments.column));
    settings = data.recall().value_or(searchdb::Directory{}).settings;
  }
  return !ConfigValue::parse(settings.config, "the applied config")["keys"].members().empty();
}

void require_keys(api::NodeOptions& options, const NodeArguments& arguments) {
  options.may_be_open = options.listen.is_loopback() || arguments.allow_anonymous;
  if (options.may_be_open || !api::read_keys(options.config).empty() || has_applied_keys(options.config, arguments))
    return;
  throw UsageError(
      fmt::format("without [keys], whoever reaches {} could read everything; define a key in this config or in one "
                  "for `freshetctl apply`, or pass --allow-anonymous",
                  options.listen.to_string()));
}

api::NodeOptions node_options(const std::string& config_path, const NodeArguments& arguments) {
  const Config config = Config::load(config_path);
  require_range("--column", static_cast<double>(arguments.column), 0, kMaxColumns - 1);
  require_range("--threads", static_cast<double>(arguments.threads), 1, 1024);
  require_range("--checkpoint-seconds", arguments.checkpoint_seconds, 0.1, 86'400);
  require_range("--merge-mb", static_cast<double>(arguments.merge_mb), 1, 1024);
  api::NodeOptions options{.listen = Endpoint::parse_named(arguments.listen),
                           .config_path = config_path,
                           .config = config,
                           .threads = static_cast<std::size_t>(arguments.threads)};
  options.analytics = searchdb::read_analytics(config);
  options.embedders = read_embedders(config);
  cluster::SupervisorOptions& supervisor = options.supervisor;
  supervisor.cluster = read_cluster(config);
  if (!arguments.interface.empty()) supervisor.cluster.interface = arguments.interface;
  supervisor.searchdb_url = config.searchdb_url();
  supervisor.column = static_cast<Column>(arguments.column);
  supervisor.index.merge_bytes = arguments.merge_mb << 20;
  supervisor.address = arguments.advertise.empty() ? options.listen : Endpoint::parse_named(arguments.advertise);
  if (options.listen.port == 0 || supervisor.address.port == 0) {
    throw UsageError("a node needs a fixed port, by which others reach it");
  }
  supervisor.data_dir = arguments.data_dir;
  supervisor.checkpoint_interval =
      std::chrono::milliseconds(static_cast<std::int64_t>(arguments.checkpoint_seconds * 1000));
  return options;
}

/// Turns names into this host's addresses, and waits for those. Other nodes are told the address, so that no search
/// waits for a name server or believes an old answer of one. False after a stop.
bool settle_addresses(api::NodeOptions& options, const NodeArguments& arguments, const std::stop_token& stop) {
  const std::optional<Endpoint> listen = wire::await_listen_address(options.listen, stop);
  if (!listen) return false;
  options.listen = *listen;
  require_keys(options, arguments);
  cluster::SupervisorOptions& supervisor = options.supervisor;
  if (!settle_interface(supervisor.cluster, stop)) return false;
  Endpoint& advertised = supervisor.address;
  if (advertised.is_numeric() && !advertised.is_wildcard()) return true;
  if (advertised.is_wildcard()) {
    advertised.address = listen->is_wildcard() ? supervisor.cluster.interface : listen->address;
    return true;
  }
  // A device's name is the same on many hosts.
  if (if_nametoindex(advertised.address.c_str()) == 0) supervisor.name = advertised.to_string();
  // Debian's /etc/hosts gives a host's own name a loopback address, by which no other host reaches it.
  const bool is_local = wire::parse_host(supervisor.cluster.interface)->is_loopback();
  const std::optional<wire::Host> host = wire::await_interface(advertised.address, stop, [&](wire::Host candidate) {
    if (candidate.is_loopback() && !is_local) return false;
    return listen->is_wildcard() ? listen->address == "::" || !candidate.is_v6()
                                 : candidate.to_string() == listen->address;
  });
  if (host) advertised.address = host->to_string();
  return host.has_value();
}

/// The usual soft limit of 1,024 descriptors is far below `http.max_connections`.
void raise_descriptor_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

/// Threads that start later inherit that.
sigset_t block_sighup() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

void reload_on_sighup(api::Node& node, const sigset_t& sighup, const std::stop_token& stop) {
  const std::stop_callback wake(stop, [waiting = pthread_self()] { pthread_kill(waiting, SIGHUP); });
  for (int number = 0; sigwait(&sighup, &number) == 0 && !stop.stop_requested();) node.reload();
}

int serve_as_node(const std::string& config_path, const NodeArguments& arguments) {
  api::NodeOptions options = node_options(config_path, arguments);
  raise_descriptor_limit();
  limit_spare_memory();
  const sigset_t sighup = block_sighup();
  const std::stop_source stop = stop_on_signal();
  if (!settle_addresses(options, arguments, stop.get_token())) return 0;
  api::Node node(std::move(options));
  reload_on_sighup(node, sighup, stop.get_token());
  node.drain();
  return 0;
}

}  // namespace
}  // namespace freshet

int main(int argc, char** argv) {
  freshet::NodeArguments arguments;
  freshet::CommandLine command("freshet-node", "Holds one column, and answers searches for the whole cluster.");
  command.option("--column", arguments.column, "The column to hold, from 0")
      .option("--listen", arguments.listen, "HOST:PORT for HTTP; :PORT means every address")
      .option("--advertise", arguments.advertise, "HOST:PORT by which other nodes reach --listen")
      .option("--interface", arguments.interface,
              "This host's address, device or name for datagrams, in place of the config's")
      .option("--data-dir", arguments.data_dir, "A folder for checkpoints, from which the node restarts quickly")
      .option("--checkpoint-seconds", arguments.checkpoint_seconds, "The time between checkpoints")
      .option("--merge-mb", arguments.merge_mb,
              "The largest segment that a merge may make, unless a fifth of the index is more")
      .option("--threads", arguments.threads, "Threads that answer requests")
      .flag("--allow-anonymous", arguments.allow_anonymous, "Listen beyond loopback though the config has no keys");
  command.action([&] { return freshet::serve_as_node(command.config_path(), arguments); });
  return command.run(argc, argv);
}

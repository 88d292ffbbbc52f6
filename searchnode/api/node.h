#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "common/config/embedder_config.h"
#include "searchdb/analytics/config.h"
#include "searchnode/api/api.h"

namespace freshet::api {

struct NodeOptions {
  cluster::SupervisorOptions supervisor;
  Endpoint listen;
  std::string config_path;
  Config config;            ///< as that file was at the start
  bool may_be_open = true;  ///< to everybody, for as long as it has had no key
  std::size_t threads = 1;
  std::optional<searchdb::AnalyticsConfig> analytics = {};
  std::vector<EmbedderConfig> embedders = {};
};

/// A running search node: its threads, its replicas and its HTTP server, put together and taken apart in order.
class Node {
 public:
  /// Listens at once, and does not wait for the search DB. Throws `UsageError`.
  explicit Node(NodeOptions options);
  ~Node();

  /// Leaves the cluster, takes no more connections, and gives the searches in progress a moment to end.
  void drain();
  /// Reads `[keys]`, `[http]` and `[embedders]` from its file again.
  void reload() { update_settings(nullptr); }

 private:
  void update_settings(const searchdb::Settings* stored);
  /// Live searches end if the new keys do not grant what the old did. A node that had keys never becomes open.
  void replace_keys(std::vector<KeyConfig> keys);
  void replace_http(const HttpConfig& http);
  NodeStats stats() const;

  const TimePoint started_at_ = Clock::now();
  NodeSettings settings_;
  const Column column_;
  const Endpoint address_;
  const std::string name_;
  Metrics metrics_;
  Keyring keyring_;
  execute::Capacity capacity_;
  RequestMetrics request_metrics_;
  // Threads that are joined later still post to the loops, so these go last. The last one is the live hub's.
  std::vector<std::unique_ptr<http::Loop>> loops_;
  cluster::SearchPool pool_;
  std::unique_ptr<cluster::Embedders> embedders_;
  std::vector<std::unique_ptr<cluster::Reactor>> reactors_;
  std::optional<cluster::Supervisor> supervisor_;
  std::optional<live::LiveHub> live_;
  std::unique_ptr<analytics::Analytics> analytics_;
  std::optional<Api> api_;
  std::optional<http::Server> server_;
};

}  // namespace freshet::api

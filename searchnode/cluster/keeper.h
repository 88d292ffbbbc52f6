#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "searchnode/cluster/directory.h"
#include "searchnode/cluster/holding.h"
#include "searchnode/cluster/roster.h"

namespace freshet::cluster {

struct KeeperOptions {
  ClusterConfig cluster;
  std::string searchdb_url;
  Column column{};
  Endpoint address;      ///< by which other nodes reach this one
  std::string data_dir;  ///< may be empty
  Duration checkpoint_interval{};
};

/// A node's state, for operators.
struct Report {
  struct Held {
    std::shared_ptr<const query::Catalog> catalog;
    searchdb::GenerationState state{};
    std::shared_ptr<Replica> replica;  ///< may be null
    SubscriptionStatus subscription;
  };

  Registrar::State searchdb;
  std::vector<Held> generations;  ///< the one that searches read comes first
  std::string obstacle;           ///< why the node is not ready, in words for anybody; empty if it is
};

/// Keeps a node in step with the cluster, on a thread of its own: it holds a replica of each generation that is in use,
/// publishes the topology and has the node announced. Thread-safe.
class Keeper {
 public:
  /// Both are called on the keeper's thread.
  struct Hooks {
    std::function<std::string(const Report&)> status;  ///< the JSON to announce
    std::function<void(const query::Catalog&)> on_generation;
  };

  /// Throws `UsageError`.
  Keeper(KeeperOptions options, Metrics& metrics);
  ~Keeper();

  void start(Hooks hooks);
  /// Withdraws the node from the cluster, and calls no more hooks. Its replicas go on answering.
  void leave();

  std::shared_ptr<const Topology> topology() const;
  std::shared_ptr<const Report> report() const;

 private:
  struct Kept {
    std::shared_ptr<const query::Catalog> catalog;
    std::string secret;
    searchdb::GenerationState state{};
    std::unique_ptr<Holding> holding;  ///< null if the generation has no column for this node
    TimePoint needed_at{};
  };

  void tick();
  std::shared_ptr<const Directory> choose_directory(const Registrar::State& state);
  void adopt(const Directory& directory);
  Kept take_on(const Generation& generation, const std::string& secret);
  void choose_serving(TimePoint now);
  void drop_unneeded(TimePoint now);
  void publish_topology();
  void publish_report(Registrar::State state);
  std::string obstacle(const Registrar::State& state) const;
  void announce(TimePoint now);

  const KeeperOptions options_;
  Metrics& metrics_;
  Hooks hooks_;
  std::optional<DataDirectory> data_;

  // The thread's alone.
  Roster roster_;
  std::map<GenerationId, Kept> kept_;
  std::optional<GenerationId> current_;
  std::optional<GenerationId> serving_;
  std::optional<TimePoint> serving_broken_since_;
  std::shared_ptr<const Directory> directory_;
  std::vector<GenerationId> announced_ready_;
  TimePoint started_at_{};
  TimePoint announced_at_{};
  bool tried_recall_ = false;
  std::optional<Registrar> registrar_;

  mutable std::mutex mutex_;  ///< guards the next two
  std::shared_ptr<const Topology> topology_;
  std::shared_ptr<const Report> report_;
  std::jthread thread_;
};

}  // namespace freshet::cluster

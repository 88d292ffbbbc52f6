#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "common/config/cluster_config.h"
#include "searchnode/cluster/member_list.h"
#include "searchnode/cluster/registrar.h"
#include "searchnode/cluster/seen_stats.h"
#include "searchnode/cluster/sync_sender.h"
#include "searchnode/replica/replicator.h"

namespace freshet::cluster {

struct SupervisorOptions {
  ClusterConfig cluster;
  std::string searchdb_url;
  Column column{};
  Endpoint address;      ///< by which other nodes reach this one
  std::string data_dir;  ///< may be empty
  Duration checkpoint_interval{};
  index::IndexOptions index;
  std::string name;  ///< among the members, where it outlasts the address; may be empty
};

/// A node's state, for operators.
struct NodeReport {
  struct Held {
    std::shared_ptr<const parse::Catalog> catalog;
    std::string analysis;  ///< its `analysis_version` on this node
    searchdb::GenerationState state{};
    std::shared_ptr<replica::Replica> replica;  ///< may be null
    replica::SubscriptionStatus subscription;
    std::shared_ptr<const parse::SideRows> side_rows;  ///< may be null
  };

  Registrar::State searchdb;
  std::vector<Held> generations;  ///< the one that searches read comes first
  std::string obstacle;           ///< why the node is not ready, in words for anybody; empty if it is
  std::string refusal;            ///< why it cannot load some generation, such as a missing dictionary
  bool encrypt = false;
};

/// Keeps a node in step with the cluster, on a thread of its own: it holds a replica of each generation that is in use,
/// publishes the topology and has the node announced. Thread-safe.
class Supervisor {
 public:
  /// All are called on the supervisor's thread.
  struct Hooks {
    std::function<std::string(const NodeReport&)> status;  ///< the JSON to announce
    std::function<void(const parse::Catalog&)> on_generation;
    std::function<void()> on_tick;
    /// For each revision, before any search can read what came with it.
    std::function<void(const searchdb::Settings&)> on_settings;
  };

  /// Throws `UsageError`.
  Supervisor(SupervisorOptions options, Metrics& metrics);
  ~Supervisor();

  void start(Hooks hooks);
  /// Withdraws the node from the cluster, and calls no more hooks. Its replicas go on answering.
  void leave();

  std::shared_ptr<const Topology> topology() const;
  std::shared_ptr<const NodeReport> report() const;
  SyncSender& syncs() const { return syncs_; }
  SeenStats& seen_stats() const { return seen_stats_; }
  bool encrypts() const { return options_.cluster.encrypt; }

 private:
  struct Kept {
    std::shared_ptr<const parse::Catalog> catalog;
    searchdb::Identity identity;  ///< of the cluster that made it, which a wipe of the search DB ends
    std::string analysis;
    searchdb::GenerationState state{};
    std::unique_ptr<replica::Replicator> replicator;  ///< null if the generation has no column for this node
    TimePoint needed_at{};
    TimePoint fed_at = Clock::now();  ///< when it last was not retired in favour of another
    std::shared_ptr<SideTableFollower> side_tables;
  };

  void tick();
  std::shared_ptr<const searchdb::Directory> choose_directory(const Registrar::State& state);
  void adopt(const searchdb::Directory& directory);
  Kept take_on(const Generation& generation, const searchdb::Directory& directory);
  void follow_secret(const searchdb::Identity& identity);
  void choose_serving(TimePoint now);
  void drop_unneeded(TimePoint now);
  void publish_topology();
  void publish_report(Registrar::State state);
  std::string obstacle(const Registrar::State& state) const;
  void announce(TimePoint now);

  const SupervisorOptions options_;
  Metrics& metrics_;
  Hooks hooks_;
  std::optional<replica::DataDirectory> data_;
  mutable SyncSender syncs_;
  mutable SeenStats seen_stats_;

  // The thread's alone.
  MemberList members_;
  std::map<GenerationId, Kept> kept_;
  std::optional<GenerationId> current_;
  std::optional<GenerationId> serving_;
  std::optional<TimePoint> serving_broken_since_;
  std::shared_ptr<const searchdb::Directory> directory_;
  std::uint64_t revision_ = 0;                                                ///< of the settings that are in force
  std::pair<std::uint64_t, std::optional<GenerationId>> announced_settings_;  ///< that, and `serving_`
  std::vector<GenerationId> announced_ready_;
  TimePoint started_at_{};
  TimePoint announced_at_{};
  std::string refusal_;
  bool tried_recall_ = false;
  std::optional<Registrar> registrar_;

  mutable std::mutex mutex_;  ///< guards the next two
  std::shared_ptr<const Topology> topology_;
  std::shared_ptr<const NodeReport> report_;
  std::jthread thread_;
};

}  // namespace freshet::cluster

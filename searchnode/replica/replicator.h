#pragma once

#include <memory>
#include <mutex>
#include <thread>

#include "searchnode/replica/data_directory.h"
#include "searchnode/replica/replica.h"
#include "searchnode/replica/subscribe/subscription.h"

namespace freshet::replica {

struct ReplicatorOptions {
  SubscriptionOptions subscription;
  const DataDirectory* data = nullptr;  ///< may be null
  Duration checkpoint_interval{};
  index::IndexOptions index;
  Replica::OnWatermark on_watermark = {};
};

/// A replica and what keeps it: a thread that restores its checkpoint, subscribes it and checkpoints it again.
/// Thread-safe. The data directory and the metrics must outlive it.
class Replicator {
 public:
  Replicator(const Generation& generation, ReplicatorOptions options, Metrics& metrics);
  /// Ends the subscription, and writes a last checkpoint unless the replica was discarded.
  ~Replicator();

  const std::shared_ptr<Replica>& replica() const { return replica_; }
  SubscriptionStatus status() const;
  /// Opens the replica once it has caught up, or cannot: stale answers that say so are better than none.
  void open_if_ready(bool searchdb_reachable);
  void rekey(const std::string& secret);
  /// The generation is over: its checkpoint goes with it.
  void discard() { discarded_ = true; }

 private:
  void run(const std::stop_token& stop);
  void subscribe(const std::stop_token& stop);
  void checkpoint(bool even_if_unchanged);

  ReplicatorOptions options_;
  Metrics& metrics_;
  const std::shared_ptr<Replica> replica_;
  std::optional<Sequence> checkpointed_;  ///< the thread's alone
  SavedCheckpoint saved_;                 ///< likewise
  std::atomic<bool> discarded_ = false;
  mutable std::mutex mutex_;
  std::unique_ptr<Subscription> subscription_;
  std::string secret_ = options_.subscription.secret;
  std::jthread thread_;
};

}  // namespace freshet::replica

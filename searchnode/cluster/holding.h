#pragma once

#include <memory>
#include <mutex>
#include <thread>

#include "searchnode/cluster/data_directory.h"
#include "searchnode/cluster/replica.h"
#include "searchnode/subscribe/subscription.h"

namespace freshet::cluster {

struct HoldingOptions {
  SubscriptionOptions subscription;
  const DataDirectory* data = nullptr;  ///< may be null
  Duration checkpoint_interval{};
};

/// A replica and what keeps it: a thread that restores its checkpoint, subscribes it and checkpoints it again.
/// Thread-safe. The data directory and the metrics must outlive it.
class Holding {
 public:
  Holding(const Generation& generation, HoldingOptions options, Metrics& metrics);
  /// Ends the subscription, and writes a last checkpoint unless the replica was discarded.
  ~Holding();

  const std::shared_ptr<Replica>& replica() const { return replica_; }
  SubscriptionStatus status() const;
  /// Opens the replica once it has caught up, or cannot: stale answers that say so are better than none.
  void tend(bool searchdb_reachable);
  /// The generation is over: its checkpoint goes with it.
  void discard() { discarded_ = true; }

 private:
  void run(const std::stop_token& stop);
  void subscribe(const std::stop_token& stop);
  void checkpoint(bool even_if_unchanged);

  HoldingOptions options_;
  Metrics& metrics_;
  const std::shared_ptr<Replica> replica_;
  std::optional<Sequence> checkpointed_;  ///< the thread's alone
  std::atomic<bool> discarded_ = false;
  mutable std::mutex mutex_;
  std::unique_ptr<Subscription> subscription_;
  std::jthread thread_;
};

}  // namespace freshet::cluster

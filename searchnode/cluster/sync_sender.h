#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "searchnode/replica/freshness.h"

namespace freshet::cluster {

/// Sends this node's syncs to the feeder, on a thread of its own, and on a connection that it opens for the first.
/// Thread-safe.
class SyncSender {
 public:
  explicit SyncSender(std::string searchdb_url);

  /// While it is held, its sync is sent again and again.
  using Pending = std::shared_ptr<const void>;

  /// Adds a sync to a need that waits for commits, for a request that has just come.
  [[nodiscard]] Pending add_to(replica::Need& need);

 private:
  void send_until(const std::stop_token& stop);

  const std::string url_;
  const Pending pending_ = std::make_shared<const bool>();
  std::mutex mutex_;  ///< guards the next four
  Sync latest_;
  std::optional<TimePoint> latest_at_;
  std::uint64_t sent_ = 0;
  bool failing_ = false;
  std::condition_variable_any wanted_;
  std::jthread thread_;
};

}  // namespace freshet::cluster

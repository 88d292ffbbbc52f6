#pragma once

#include <atomic>
#include <bitset>
#include <map>
#include <memory>
#include <string>

#include "searchnode/live/live_search.h"

namespace freshet::live {

/// Runs a node's live searches on a loop of their own. Equal searches are run once for all their subscribers. On each
/// tick it asks every column which results recent updates can have changed, and runs only those again. Thread-safe.
/// Stop the loop before destroying the hub.
class LiveHub {
 public:
  LiveHub(const cluster::Supervisor& supervisor, cluster::Reactor& reactor, std::size_t max_subscribers,
          Metrics& metrics);

  void subscribe(std::shared_ptr<Subscriber> subscriber, LiveRequest request);
  /// Ends every stream, so that clients move to another node.
  void end_all();
  /// Those who have subscribed already stay.
  void limit_subscribers(std::size_t most) { max_subscribers_ = most; }

  Monitor& monitor() { return monitor_; }
  std::size_t subscribers() const { return subscribers_; }
  std::size_t searches() const { return search_count_; }

 private:
  void tick();
  void check_subscribers();
  void check_columns(const std::shared_ptr<const cluster::Layout>& layout);
  void run_due(LiveSearch::Urgency urgency, TimePoint until);
  void run(const std::shared_ptr<LiveSearch>& search);

  const cluster::Supervisor& supervisor_;
  cluster::Reactor& reactor_;
  std::atomic<std::size_t> max_subscribers_;
  prometheus::Counter& runs_;
  Monitor monitor_;
  std::atomic<std::size_t> subscribers_ = 0;
  std::atomic<std::size_t> search_count_ = 0;

  // The loop's alone.
  std::map<std::string, std::shared_ptr<LiveSearch>> searches_;  ///< by identity
  std::bitset<kMaxColumns> checking_;                            ///< columns that have yet to reply
  std::size_t running_ = 0;
  std::uint64_t next_request_id_;
  TimePoint subscribers_checked_at_{};
  http::Timer timer_;
};

}  // namespace freshet::live

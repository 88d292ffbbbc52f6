#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "searchnode/live/column_watcher.h"
#include "searchnode/live/fair_queue.h"
#include "searchnode/live/live_search.h"

namespace freshet::live {

/// Runs a node's live searches on a loop of their own. Equal searches are run once for all their subscribers. Every
/// column watches what their results rest on, and a search is run again when one says that an update has touched that.
/// Thread-safe. Stop the loop before destroying the hub.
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
  enum class Urgency {
    none,
    idle,   ///< time has passed, or word statistics have moved: run it when there is time to spare
    urgent  ///< its result may have changed, or a subscriber waits for a first one
  };
  struct Entry {
    explicit Entry(LiveRequest request) : search(std::move(request)) {}

    LiveSearch search;
    std::vector<std::pair<std::shared_ptr<ColumnWatcher>, WatchId>> watches;
    Urgency due = Urgency::none;  ///< the queue in which it counts; it may still stand in the other
    Duration turn_ended{};        ///< in the time of the urgent queue
  };
  using EntryPtr = std::shared_ptr<Entry>;

  void tick();
  void check_searches(TimePoint now);
  Duration take_verdicts(const Verdicts* verdicts);
  void mark(const EntryPtr& entry, Urgency urgency);
  void run_due(Urgency urgency, Duration time);
  void run(const EntryPtr& entry);
  void watch(const EntryPtr& entry, const coordinate::Gathered& result);
  void unwatch(Entry& entry);
  FairQueue<EntryPtr>& queue_of(Urgency urgency) { return urgency == Urgency::urgent ? urgent_ : idle_; }

  const cluster::Supervisor& supervisor_;
  cluster::Reactor& reactor_;
  std::atomic<std::size_t> max_subscribers_;
  prometheus::Counter& runs_;
  Monitor monitor_;
  std::atomic<std::size_t> subscribers_ = 0;
  std::atomic<std::size_t> search_count_ = 0;

  // The loop's alone.
  std::map<std::string, EntryPtr> searches_;  ///< by identity
  std::map<std::pair<GenerationId, Column>, std::shared_ptr<ColumnWatcher>> watchers_;
  std::unordered_map<WatchId, EntryPtr> watched_;
  FairQueue<EntryPtr> urgent_;
  FairQueue<EntryPtr> idle_;
  std::size_t running_ = 0;
  WatchId next_watch_id_;
  TimePoint doubted_at_{};  ///< when last no node could vouch for a column
  TimePoint checked_at_{};
  http::Timer timer_;
};

}  // namespace freshet::live

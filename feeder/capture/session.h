#pragma once

#include <list>
#include <map>

#include "feeder/capture/feed/generation_feed.h"
#include "feeder/capture/feeder.h"
#include "feeder/capture/state/pairing.h"
#include "feeder/publish/publisher.h"
#include "searchdb/sync.h"

namespace freshet::capture {

struct Connections {
  pg::Connection polling;  ///< to the primary: the outbox and the state store
  pg::Connection reading;  ///< to the primary: sources
  pg::Connection search;
};

/// A feeder's work for as long as it holds the lease and its connections: poll, read back, append, publish. Any
/// exception ends it, and the next one starts from what the two databases hold. The arguments of its constructor must
/// outlive it. Not thread-safe.
class Session {
 public:
  Session(Connections& connections, const Pairing& pairing, searchdb::Lease& lease, publish::Publisher& publisher,
          Metrics& metrics, const FeederOptions& options);
  ~Session();

  /// One round, and the pause after it.
  void step();

  SessionStatus status() const;

 private:
  void heal(const Pairing& pairing);
  void review_generations();
  void follow(const std::vector<searchdb::StoredGeneration>& live);
  std::size_t poll();
  void pause(TimePoint at_least, TimePoint at_most);
  bool is_behind() const;
  void inspect_due();
  bool work_in_background();
  void read_back(bool advance);
  void append(bool advance);
  void purge();

  Connections& connections_;
  searchdb::Lease& lease_;
  publish::Publisher& publisher_;
  Duration poll_interval_;
  CacheBudget cache_budget_;
  StateStore state_store_;
  Outbox outbox_;
  searchdb::SyncListener syncs_;
  DdlDetector ddl_detector_;
  Position vouched_;
  RecentWriters writers_;
  BackgroundReaders readers_;
  std::size_t background_turn_ = 0;
  FeedContext context_;
  std::list<GenerationFeed> generations_;
  std::map<GenerationId, TimePoint> retired_at_;
  std::vector<CollectionFeed*> collections_;  ///< of all generations

  TimePoint polled_at_;
  bool owes_watermark_ = false;  ///< a node is waiting for the one of the current poll
  std::optional<TimePoint> vouched_at_;
  TimePoint busy_at_;
  TimePoint review_due_;
  TimePoint replan_due_;
  TimePoint purge_due_;
  bool is_purging_ = false;  ///< it has further pages
  prometheus::Counter& notes_;
  prometheus::Histogram& latency_;
};

}  // namespace freshet::capture

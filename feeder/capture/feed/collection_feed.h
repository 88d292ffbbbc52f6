#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "feeder/capture/derive/derivation.h"
#include "feeder/capture/feed/backlog.h"
#include "feeder/capture/feed/change_cache.h"
#include "feeder/capture/feed/chunk_size.h"
#include "feeder/capture/feed/scan.h"
#include "feeder/capture/feed/status.h"
#include "feeder/capture/feed/update_sink.h"
#include "feeder/capture/state/set_aside.h"

namespace freshet::capture {

/// What the feeds of one session share. All of it outlives them.
struct FeedContext {
  pg::Connection& reader;   ///< to the primary, for sources
  pg::Connection& polling;  ///< to the primary, for the state store
  pg::Connection& search;
  StateStore& state_store;
  CacheBudget& cache_budget;
  Metrics& metrics;
  const Position& vouched;  ///< of the last watermark
};

/// Turns outbox notes into one collection's updates in one generation. When the collection cannot be read it keeps its
/// work for later and says why, so that the others go on; only a lost connection is thrown. The arguments of its
/// constructor must outlive it. Not thread-safe.
class CollectionFeed {
 public:
  CollectionFeed(const FeedContext& context, const Generation& generation, CollectionIndex index,
                 const CollectionSource& source, UpdateSink& sink, bool log_is_empty);

  void note(const OutboxEntry& note);

  /// Compares the catalogue with what it was, if that is due, and returns whether it did.
  bool inspect_if_due();
  void doubt_catalogue() { inspection_due_ = Clock::now(); }
  const std::vector<std::string>& relations() const { return relations_; }
  const std::set<derive::Oid>& functions() const { return functions_; }

  /// Does one chunk of what no watermark waits for, and returns whether there was any.
  bool work_in_background();

  /// Whether the next watermark must wait for this feed.
  bool is_behind() const { return backlog_.has_urgent(); }
  /// Runs the waiting `affects`, then gives the query for the next chunk of changed keys, if there are any. Follow it
  /// with `accept`, or with `read_alone` if the pipeline failed.
  std::optional<pg::Query> next_read();
  void accept(const pg::Result& result, Duration took);
  void read_alone();

  /// Set unless all that has been noted, but for what `is_behind`, is in the sink.
  std::optional<Stall> stall() const;
  /// The outbox rows after this position are still needed. Null if none are.
  const Position* oldest_need() const;
  /// Brings the state store up to date. Call it once the sink's updates are logged.
  void save();

  CollectionStatus status() const;

 private:
  bool guarded(const std::function<void()>& work);
  void fail(const std::string& problem);
  derive::Derivation derive_watches();
  void inspect_now();
  void expand();
  void work_off(Deferred& task);
  void scan_chunk();
  void request_scan(std::string_view why);
  void rescan_instead_of_backlog();
  std::size_t emit(std::vector<Document> documents, ChangeCache::Evict evict = ChangeCache::Evict::yes);

  const FeedContext& context_;
  GenerationId generation_;
  CollectionIndex index_;
  const Collection& collection_;
  const CollectionSource& defined_;
  CollectionSource config_;  ///< the same, with the derived watches
  bool watches_known_ = false;
  std::vector<WatchId> watch_ids_;  ///< one for each watch
  WatchId repair_watch_;
  UpdateSink& sink_;

  std::optional<FeedState> saved_;
  std::optional<Fingerprint> fingerprint_;
  std::vector<std::string> relations_;
  std::set<derive::Oid> functions_;
  std::int64_t estimated_rows_ = 0;
  std::optional<Source> source_;  ///< empty while the collection cannot be read
  std::optional<TimePoint> inspection_due_ = TimePoint();
  std::string problem_;                  ///< why it cannot be read, or why writes may be missed
  std::optional<WallTime> doubt_since_;  ///< while there is a problem

  Backlog backlog_;
  std::span<const Key> reading_;
  Scan scan_;
  bool scan_will_cover_all_;  ///< nothing is logged yet, so that notes add nothing to the first scan
  bool scan_just_requested_ = false;
  TimePoint progress_logged_;
  ChunkSize read_size_;
  ChunkSize scan_size_;
  SetAside set_aside_;
  TimePoint retry_due_;
  ChangeCache cache_;
  Update update_;
};

}  // namespace freshet::capture

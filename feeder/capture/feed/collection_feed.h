#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_set>
#include <vector>

#include "feeder/capture/derive/derivation.h"
#include "feeder/capture/feed/background_readers.h"
#include "feeder/capture/feed/backlog.h"
#include "feeder/capture/feed/change_cache.h"
#include "feeder/capture/feed/chunk_size.h"
#include "feeder/capture/feed/collection_copy.h"
#include "feeder/capture/feed/scan.h"
#include "feeder/capture/feed/status.h"
#include "feeder/capture/feed/update_sink.h"
#include "feeder/capture/outbox/recent_writers.h"
#include "feeder/capture/state/embedding_requests.h"
#include "feeder/capture/state/set_aside.h"

namespace freshet::capture {

/// The longest that a statement may ever take between two polls.
inline constexpr std::chrono::milliseconds kUrgentReadLimit{500};

/// What the feeds of one session share. All of it outlives them.
struct FeedContext {
  pg::Connection& reader;   ///< to the primary, for sources
  pg::Connection& polling;  ///< to the primary, for the state store
  pg::Connection& search;
  StateStore& state_store;
  CacheBudget& cache_budget;
  Metrics& metrics;
  const Position& vouched;  ///< of the last watermark
  Outbox& outbox;
  const RecentWriters& writers;
  BackgroundReaders& readers;
  bool has_replica = false;  ///< for scans
};

/// Turns outbox notes into one collection's updates in one generation. When the collection cannot be read it keeps its
/// work for later and says why, so that the others go on; only a lost connection is thrown. The arguments of its
/// constructor must outlive it. Not thread-safe.
class CollectionFeed {
 public:
  CollectionFeed(const FeedContext& context, const Generation& generation, CollectionIndex index,
                 const CollectionSource& source, UpdateSink& sink, bool log_is_empty);

  /// In place of the first scan. Call it before the first note.
  void copy_from(const Generation& generation, CollectionIndex collection);

  void note(const OutboxEntry& note);

  /// Compares the catalogue with what it was, if that is due, and returns whether it did.
  bool inspect_if_due();
  void doubt_catalogue() { inspection_due_ = Clock::now(); }
  const std::vector<std::string>& relations() const { return relations_; }
  const std::set<derive::Oid>& functions() const { return functions_; }

  /// Its triggers may be dropped for good.
  void retire() { retired_ = true; }

  enum class Turn { passed, started, wants_append };
  /// Begins a chunk of what no watermark waits for, unless one is under way. The readers must have room.
  Turn take_turn();
  /// Puts that chunk in the sink if it has been read, and returns whether it had.
  bool collect();

  /// Whether the next watermark must wait for this feed.
  bool is_behind() const { return backlog_.has_urgent(); }
  /// Runs the waiting `affects`, then gives the query for the next chunk of changed keys, if there are any. Follow it
  /// with `accept`; if the pipeline failed, with `give_way` where this query passed its limit, and else `read_alone`.
  std::optional<pg::Query> next_read();
  void accept(const pg::Result& result, Duration took);
  void read_alone();
  /// How long a statement may take between two polls: a few times the usual, since all other collections wait for it.
  Duration read_limit() const;
  /// Has all reads made in the background, until they are quick again.
  void give_way();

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
  Changes changes_of(const OutboxEntry& entry, const Position& since);
  void expand();
  void finish_read(std::vector<Document> documents, Duration took);
  void request_scan(std::string_view why);
  void request_scan_for(Xid xid, const Position& since, std::string_view why);
  std::string stall_reason() const;
  void rescan_instead_of_backlog();
  /// For what no known transaction has asked for.
  Origin present() const { return {context_.vouched.appends + 1, Origin::kUnknownXid}; }
  std::size_t emit(std::vector<Document> documents, ChangeCache::Evict evict,
                   const std::function<Origin(const Key&)>& origin_of);

  /// Runs on another thread, and returns what is to be done on this one.
  using Read = std::function<std::function<void()>(Source&)>;
  void start_read(BackgroundReaders::Server server, const Read& read);
  void start_deferred(const std::shared_ptr<Deferred>& task);
  void read_rest(Deferred& task);
  void start_expansion(const std::shared_ptr<Deferred>& task);
  void start_keys(const std::shared_ptr<Deferred>& task);
  void judge_speed(Deferred& task);
  void start_scan_chunk();
  void copy_chunk();
  bool start_retries();
  bool start_mending();
  void emit_chunk(std::size_t rows, std::vector<Document> documents, const Deferred* task = nullptr);

  /// What a scan is for, if that is nothing but these transactions' changes.
  struct ScanCause {
    Position since;
    std::vector<Xid> xids;
    bool names_all = true;  ///< false once there are too many to list
  };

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
  std::unique_ptr<CollectionCopy> copy_;  ///< while it stands in for that
  bool scan_will_cover_all_;              ///< nothing is logged yet, so that notes add nothing to the first scan
  bool scan_just_requested_ = false;
  std::optional<ScanCause> scan_cause_;
  std::optional<ScanCause> again_cause_;  ///< of the scan that must follow the one under way
  TimePoint progress_logged_;
  ChunkSize read_size_;
  ChunkSize scan_size_;
  SetAside set_aside_;
  EmbeddingRequests embeddings_{context_.polling, collection_};
  TimePoint retry_due_;
  ChangeCache cache_;
  Update update_;

  bool slow_ = false;      ///< a read has passed its limit, so that all are made in the background
  Duration usual_read_{};  ///< the slowest between polls, which fades with each quicker one
  bool retired_ = false;
  std::optional<TimePoint> mend_due_;
  std::string mend_obstacle_;
  std::string reader_problem_;  ///< why the last background read could not be made
  TimePoint background_due_;
  TimePoint scan_due_;
  bool scan_had_turn_ = false;
  Duration last_read_took_{};
  std::unordered_set<Key> overtaken_;  ///< read between polls while the job has run
  std::unique_ptr<BackgroundReaders::Job> job_;
};

}  // namespace freshet::capture

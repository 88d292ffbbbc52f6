#pragma once

#include <deque>
#include <optional>

#include "feeder/capture/feed/collection_feed.h"
#include "feeder/capture/source/definition.h"
#include "searchdb/generations.h"
#include "searchdb/log_writer.h"

namespace freshet::capture {

/// One generation's collections and its log. The context and the lease must outlive it. Not thread-safe.
class GenerationFeed {
 public:
  GenerationFeed(const FeedContext& context, searchdb::Lease& lease, searchdb::StoredGeneration stored);
  GenerationFeed(const GenerationFeed&) = delete;
  GenerationFeed& operator=(const GenerationFeed&) = delete;

  GenerationId id() const { return stored_.generation.id; }
  /// Its log does not continue the primary's history. It has no collection feeds, and vouches for nothing.
  bool is_orphaned() const { return orphaned_; }
  std::int64_t progress() const { return writer_.progress(); }
  std::deque<CollectionFeed>& collections() { return collections_; }

  /// Has the collections that both share copied, and not scanned, unless their log has begun.
  void copy_from(const GenerationFeed& served);

  /// Logs what the collections have read, with a watermark for `position` if there is one. The log takes the
  /// state store's newest number; an empty one does so only with `advance`. Throws `Deposed`.
  Logged append(const Position* position, bool advance);
  /// Records in both databases how far the last append has come.
  void save();

 private:
  Watermark watermark(const Position& position) const;

  const FeedContext& context_;
  searchdb::StoredGeneration stored_;
  Definition definition_;
  searchdb::LogWriter writer_;
  bool orphaned_;
  UpdateSink sink_;
  std::deque<CollectionFeed> collections_;
  bool vouched_for_all_ = false;  ///< at this poll or an earlier one
};

}  // namespace freshet::capture

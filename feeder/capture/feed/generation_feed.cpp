#include "feeder/capture/feed/generation_feed.h"

#include <algorithm>

#include "feeder/capture/state/alert_holds.h"

namespace freshet::capture {

GenerationFeed::GenerationFeed(const FeedContext& context, searchdb::Lease& lease, searchdb::StoredGeneration stored)
    : context_(context),
      stored_(std::move(stored)),
      definition_(decode_definition(stored_.definition)),
      writer_(context.search, lease, stored_.generation),
      orphaned_(!context.state_store.continues(id(), writer_.progress())),
      sink_(stored_.generation.columns, context.metrics) {
  if (orphaned_) return;
  if (stored_.scanned && has_alerts(stored_.generation.schema)) sink_.keep_origins();
  for (CollectionIndex i = 0; i < definition_.sources.size(); ++i) {
    collections_.emplace_back(context, stored_.generation, i, definition_.sources[i], sink_, writer_.progress() == 0);
  }
}

void GenerationFeed::copy_from(const GenerationFeed& served) {
  for (CollectionIndex i = 0; i < collections_.size() && !served.orphaned_; ++i) {
    const std::optional<CollectionIndex> twin = find_twin(served.definition_, definition_, i);
    if (twin) collections_[i].copy_from(served.stored_.generation, *twin);
  }
}

Logged GenerationFeed::append(const Position* position, bool advance) {
  std::optional<Watermark> mark;
  if (position != nullptr) mark = watermark(*position);
  vouched_for_all_ =
      mark && std::ranges::none_of(mark->stalls, [](const Stall& stall) { return stall.snapshot == Snapshot(); });
  // Also without `advance`: an earlier feeder may have died between taking a number and logging it.
  const bool numbered = !orphaned_ && (advance || writer_.progress() > 0);
  const auto progress = numbered ? std::optional(context_.state_store.progress()) : std::nullopt;
  return writer_.append(sink_.take(), std::move(mark), progress);
}

void GenerationFeed::save() {
  // Until then there is nothing to go on from, and a saved state would make the empty log look like a restored one.
  if (writer_.progress() > 0) {
    for (CollectionFeed& collection : collections_) collection.save();
  }
  if (vouched_for_all_ && !stored_.scanned) {
    searchdb::mark_scanned(context_.search, id());
    stored_.scanned = true;
    if (has_alerts(stored_.generation.schema)) sink_.keep_origins();
  }
}

Watermark GenerationFeed::watermark(const Position& position) const {
  Watermark mark{.snapshot = position.snapshot, .as_of = position.as_of, .syncs = position.syncs};
  for (const CollectionFeed& collection : collections_) {
    if (std::optional<Stall> stall = collection.stall()) mark.stalls.push_back(std::move(*stall));
  }
  for (CollectionIndex i = 0; orphaned_ && i < definition_.sources.size(); ++i) {
    mark.stalls.push_back({i, {}, "the primary or the search DB was restored; a new generation is being built"});
  }
  return mark;
}

}  // namespace freshet::capture

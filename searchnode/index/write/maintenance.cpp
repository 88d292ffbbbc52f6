#include "searchnode/index/write/maintenance.h"

#include <malloc.h>

#include <algorithm>
#include <condition_variable>

#include "common/runtime/time.h"

namespace freshet::index {
namespace {

constexpr auto kTick = std::chrono::milliseconds(100);
constexpr auto kPause = std::chrono::milliseconds(700);
/// While documents keep coming, merging that only makes queries faster may read so many a tick, on average;
/// less the more of them come, since a flood would soon undo it.
constexpr std::int64_t kTidyDocumentsPerTick = 5000;
/// Rebuilding orders takes at most one part in so many of a core.
constexpr int kRefreshShare = 30;

constexpr std::uint64_t kMaxSegmentBytes = 1 << 30;
/// A merge holds its sources and its result at once, so the result may be only one part in so many of the index.
constexpr std::uint64_t kMergeShare = 5;
/// Deleted documents are cleared out once they take one part in so many of what the live ones do, and these bytes.
constexpr std::uint64_t kWasteShare = 10;
constexpr std::uint64_t kHarmlessWasteBytes = 1 << 20;
/// A merge that takes about a millisecond.
constexpr std::uint64_t kInlineDocuments = 512;
constexpr std::uint64_t kInlineBytes = 1 << 20;
constexpr std::size_t kTooManySegments = 96;
constexpr std::uint64_t kTrimAfterDocuments = 20'000;

}  // namespace

Maintenance::Maintenance(Versions& versions, const IndexOptions& options)
    : versions_(versions),
      max_documents_(options.max_segment_documents),
      merge_bytes_(options.merge_bytes),
      merger_(versions, options.min_ordered_documents) {
  if (options.background) {
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  }
}

Maintenance::Footprint Maintenance::footprint() const {
  Footprint footprint;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> parts;
  const std::shared_ptr<const ColumnState> state = versions_.snapshot();
  for (const Shared<CollectionState>& collection : state->collections) {
    for (const Shared<Segment>& segment : collection->segments) {
      const std::uint64_t bytes = segment->memory_bytes();
      const std::uint64_t live = bytes * segment->live() / segment->size();
      footprint.live_bytes += live;
      parts.emplace_back(live, bytes - live);
    }
  }
  footprint.budget = std::min(std::max(merge_bytes_, footprint.live_bytes / kMergeShare), kMaxSegmentBytes);
  for (const auto& [live, dead] : parts) footprint.dead_bytes += live <= footprint.budget ? dead : 0;
  return footprint;
}

MergeRule Maintenance::needed(std::uint64_t max_documents) const {
  return {.growth = 6,
          .waste = 0.5,
          .max_documents = std::min(max_documents, max_documents_),
          .max_bytes = footprint().budget};
}

MergeRule Maintenance::tidy(std::uint64_t max_documents) const {
  return {.growth = 1.0 / 16,
          .waste = 0.1,
          .max_documents = std::min(max_documents, max_documents_),
          .max_bytes = footprint().budget};
}

void Maintenance::merge_all(const MergeRule& rule) {
  while (merger_.merge(rule) != 0) {
  }
}

std::uint64_t Maintenance::merge_needed() {
  MergeRule rule = needed(max_documents_);
  std::uint64_t documents = merger_.merge(rule);
  if (const Footprint now = footprint();
      documents == 0 && now.dead_bytes > std::max(now.live_bytes / kWasteShare, kHarmlessWasteBytes)) {
    rule.waste = 1.0 / (kWasteShare + 1);
    documents = merger_.merge(rule);
  }
  // The next merge would not fit into the holes that this one leaves.
  if (documents >= kTrimAfterDocuments) malloc_trim(0);
  return documents;
}

void Maintenance::after_indexing(std::size_t updates) {
  indexed_.fetch_add(updates, std::memory_order_relaxed);
  MergeRule rule = needed(kInlineDocuments);
  rule.max_bytes = kInlineBytes;
  rule.max_deleted = kInlineDocuments;
  merge_all(rule);

  const auto crowded = [](const Shared<CollectionState>& collection) {
    return std::ranges::count_if(collection->segments, [](const auto& one) { return one->size() < 16384; }) >
           std::ptrdiff_t{kTooManySegments};
  };
  if (std::ranges::any_of(versions_.snapshot()->collections, crowded)) {
    merger_.merge(needed(1 << 17));
  }

  const auto overgrown = [&] {
    const Footprint now = footprint();
    return now.dead_bytes > std::max(now.budget, now.live_bytes / kMergeShare);
  };
  if (overgrown()) {
    const std::lock_guard round(round_mutex_);
    while (overgrown() && merge_needed() != 0) {
    }
  }
}

void Maintenance::settle() {
  const std::lock_guard round(round_mutex_);
  merge_all(tidy(max_documents_));
  merger_.refresh_fields();
  malloc_trim(0);
}

void Maintenance::run(const std::stop_token& stop) {
  TimePoint indexed_at = Clock::now();
  TimePoint refresh_at = indexed_at;
  std::int64_t allowance = 0;
  std::uint64_t untrimmed = 0;
  std::condition_variable_any never_notified;
  std::unique_lock round(round_mutex_);
  while (!never_notified.wait_for(round, stop, kTick, [&] { return stop.stop_requested(); })) {
    const auto indexed = static_cast<std::int64_t>(indexed_.exchange(0, std::memory_order_relaxed));
    if (indexed > 0) {
      indexed_at = Clock::now();
    }
    std::uint64_t merged = 0;
    while (const std::uint64_t documents = stop.stop_requested() ? 0 : merge_needed()) {
      merged += documents;
    }
    allowance = std::clamp<std::int64_t>(allowance + kTidyDocumentsPerTick - 2 * indexed,
                                         std::min<std::int64_t>(allowance, 0), max_documents_);
    if (Clock::now() - indexed_at >= kPause && indexed_.load(std::memory_order_relaxed) == 0) {
      merged += merger_.merge(tidy(max_documents_));
    } else if (allowance > 0) {
      const std::uint64_t documents = merger_.merge(tidy(allowance));
      allowance -= static_cast<std::int64_t>(documents);
      merged += documents;
    }
    if (const TimePoint began = Clock::now(); began >= refresh_at && merger_.refresh_fields()) {
      refresh_at = began + (Clock::now() - began) * kRefreshShare;
      merged += kTrimAfterDocuments;
    }
    // A tick later, readers have let go of what was replaced. The allocator would keep those pages for ever.
    if (untrimmed >= kTrimAfterDocuments) {
      malloc_trim(0);
      untrimmed = 0;
    }
    untrimmed += merged;
  }
}

}  // namespace freshet::index

#pragma once

#include <atomic>
#include <mutex>
#include <stop_token>
#include <thread>

#include "searchnode/index/column_index.h"
#include "searchnode/index/write/merger.h"

namespace freshet::index {

/// Decides when to merge, and owns the thread that does it. Thread-safe.
class Maintenance {
 public:
  Maintenance(Versions& versions, const IndexOptions& options);

  /// The writer calls this after it has added or deleted documents. It merges the smallest segments itself, and larger
  /// ones only if the background has fallen behind: that slows the writer to a pace that can be kept.
  void after_indexing(std::size_t updates);
  void settle();

 private:
  void run(const std::stop_token& stop);
  void merge_all(const MergeRule& rule);
  /// One merge of those that keep the count of segments and the memory of deleted documents within bounds.
  std::uint64_t merge_needed();
  MergeRule needed(std::uint64_t max_documents) const;
  MergeRule tidy(std::uint64_t max_documents) const;

  struct Footprint {
    std::uint64_t live_bytes = 0;
    std::uint64_t dead_bytes = 0;  ///< of deleted documents, in segments that a merge may rewrite
    std::uint64_t budget = 0;      ///< the largest segment that a merge may make
  };
  Footprint footprint() const;

  Versions& versions_;
  const std::uint64_t max_documents_;
  const std::uint64_t merge_bytes_;
  Merger merger_;
  std::mutex round_mutex_;                ///< held for large merges, so that only one takes memory
  std::atomic<std::size_t> indexed_ = 0;  ///< updates since the last tick
  std::jthread thread_;
};

}  // namespace freshet::index

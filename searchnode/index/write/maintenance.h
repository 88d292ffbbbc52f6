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
  std::uint64_t merge_all(const MergeRule& rule, const std::stop_token& stop = {});
  MergeRule needed(std::uint64_t max_documents) const;
  MergeRule tidy(std::uint64_t max_documents) const;

  Versions& versions_;
  const std::uint64_t max_documents_;
  Merger merger_;
  std::mutex round_mutex_;                ///< keeps `settle` and the background apart
  std::atomic<std::size_t> indexed_ = 0;  ///< updates since the last tick
  std::jthread thread_;
};

}  // namespace freshet::index

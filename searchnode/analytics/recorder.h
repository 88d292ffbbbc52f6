#pragma once

#include <atomic>
#include <future>
#include <mutex>
#include <stop_token>
#include <string>
#include <vector>

#include "common/runtime/metrics.h"
#include "searchdb/analytics/config.h"
#include "searchnode/analytics/pending_totals.h"

namespace freshet::analytics {

/// Counts searches and clicks, and adds the totals to the search DB on a thread of its own. A caller only appends to a
/// queue, and what does not fit there is dropped. Thread-safe.
class Recorder {
 public:
  static constexpr std::size_t kMaxQueued = 100'000;

  Recorder(const searchdb::AnalyticsConfig& config, std::string searchdb_url, Metrics& metrics);
  /// Writes what is left, if the search DB answers quickly.
  ~Recorder();

  /// Sets the search's day and time. Unless it `is_new`, as a further page is not, only its latency counts.
  QueryId record(CountedSearch search, bool is_new, double took_ms);
  /// False if the click is on an answer to a blank query, or on one from before yesterday.
  bool record(Click click);

 private:
  struct Request {
    CountedSearch search;
    bool is_new;
    double took_ms;
  };

  void run();
  void take_queued();
  void flush();

  const searchdb::AnalyticsConfig config_;
  const std::string url_;
  prometheus::Counter& dropped_;
  prometheus::Counter& failures_;
  std::atomic<std::uint64_t> serial_;

  std::mutex mutex_;
  std::vector<Request> requests_;
  std::vector<Click> clicks_;

  // The thread's own.
  std::vector<Request> taken_;
  PendingTotals pending_;
  KeystrokeFilter keystrokes_;
  std::string problem_;
  TimePoint prune_at_{};

  std::stop_source stop_;
  std::stop_source abandon_;  ///< ends a call that the search DB does not answer
  std::future<void> thread_;
};

}  // namespace freshet::analytics

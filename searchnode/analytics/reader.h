#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "searchdb/analytics/config.h"
#include "searchdb/analytics/store.h"

namespace freshet::analytics {

/// Reads the cluster's totals from the search DB, on a thread of its own: reports when they are asked for, and the
/// popular queries from time to time. Thread-safe.
class Reader {
 public:
  static constexpr std::size_t kMaxWaitingReports = 16;

  struct Report {
    std::string json;
    std::string problem;  ///< why there is none, if so
  };
  /// Called on the reader's thread, unless the reader is destroyed first.
  using OnReport = std::function<void(Report)>;

  Reader(const searchdb::AnalyticsConfig& config, std::string searchdb_url);

  /// False if too many are waiting.
  bool report(searchdb::ReportRequest request, OnReport done);
  /// Up to `count` of those that begin with a `typed_form`, the commonest first.
  std::vector<std::string> popular(std::string_view collection, std::string_view typed, std::size_t count) const;

 private:
  void run(const std::stop_token& stop);
  pg::Connection connect(const std::stop_token& stop) const;
  Report read(const searchdb::ReportRequest& request, const std::stop_token& stop) const;
  void refresh_popular(const std::stop_token& stop);

  const searchdb::AnalyticsConfig config_;
  const std::string url_;
  mutable std::mutex mutex_;
  std::condition_variable_any asked_;
  std::deque<std::pair<searchdb::ReportRequest, OnReport>> reports_;
  std::shared_ptr<const searchdb::PopularQueries> popular_ = std::make_shared<const searchdb::PopularQueries>();
  std::jthread thread_;
};

}  // namespace freshet::analytics

#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <thread>

#include "common/runtime/metrics.h"
#include "feeder/capture/feed/status.h"
#include "feeder/publish/publisher.h"
#include "searchdb/membership.h"

namespace freshet::capture {

/// Tells operators what a feeder is doing: in its metrics, and as a member of the search DB. It announces on a thread
/// and a connection of its own, so that a feeder in a long query is not taken for dead. `metrics` must outlive it. Its
/// methods belong to one thread.
class StatusReporter {
 public:
  /// `address` is that of the feeder's HTTP server, if it has one. `audit_status` gives JSON, on any thread.
  StatusReporter(std::string searchdb_url, const std::string& address, Metrics& metrics,
                 std::function<std::string()> audit_status);

  const std::string& id() const { return id_; }

  void waiting(const std::string& problem);
  void standing_by();
  void feeding(const SessionStatus& session, const publish::PublisherStatus& publisher);
  /// Repeats the last report with this problem, and with the lag that has built up since.
  void held_up(const std::string& problem);

 private:
  void report(std::string_view state, const std::string& problem, const SessionStatus& session,
              const publish::PublisherStatus& publisher);
  void announce_until(const std::stop_token& stop);

  const std::string url_;
  const std::string id_;
  Metrics& metrics_;
  const std::function<std::string()> audit_status_;
  std::vector<prometheus::Gauge*> collection_gauges_;
  SessionStatus session_;  ///< as last reported, like the next two
  publish::PublisherStatus publisher_;
  TimePoint reported_at_;
  std::mutex mutex_;
  searchdb::Member member_;  ///< under `mutex_`
  std::string state_;        ///< under `mutex_`; a change is announced at once
  std::jthread thread_;
};

}  // namespace freshet::capture

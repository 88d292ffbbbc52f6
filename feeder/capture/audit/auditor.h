#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <thread>

#include "common/migration/schema_part.h"
#include "feeder/capture/audit/collection_audit.h"
#include "feeder/capture/source/definition.h"

namespace freshet::audit {

migration::SchemaPart schema_part();

/// The consumers with a handler, scheduled jobs and alerts, for which some worker must run.
std::int64_t count_worker_tasks(pg::Connection& primary);

struct AuditOptions {
  std::string primary_url;
  std::string searchdb_url;
  std::int64_t rows_per_second = 0;  ///< that it may read from the primary; 0 for no audit
  bool encrypt = false;
};

/// Audits the served collections in turn while this feeder is the active one. It also samples what operators need of
/// the primary, since consoles cannot reach that. It has a thread and connections of its own, so that capture never
/// waits for it. `metrics` must outlive it. Thread-safe.
class Auditor {
 public:
  Auditor(AuditOptions options, Metrics& metrics);

  void set_active(bool active) { active_ = active; }
  /// A JSON object, for the feeder's status.
  std::string status() const;

 private:
  void run(const std::stop_token& stop);
  void work(pg::Connection& primary, pg::Connection& search, const std::stop_token& stop);
  void follow_cluster(pg::Connection& search);
  void sample_primary(pg::Connection& primary);
  void audit_next(pg::Connection& primary);
  void publish_status();

  const AuditOptions options_;
  Metrics& metrics_;
  std::atomic<bool> active_ = false;

  // The thread's alone.
  Replicas replicas_;
  capture::Definition definition_;
  std::deque<CollectionAudit> audits_;
  std::size_t turn_ = 0;
  TimePoint step_due_{};
  std::string set_aside_ = "[]";
  std::optional<std::int64_t> worker_tasks_;
  std::string pulled_consumers_ = "[]";
  TimePoint consumers_due_{};
  std::string problem_;

  mutable std::mutex mutex_;  ///< guards the status
  std::string status_ = "{}";
  std::jthread thread_;
};

}  // namespace freshet::audit

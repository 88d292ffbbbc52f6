#include "feeder/capture/audit/auditor.h"

#include <algorithm>
#include <utility>

#include "common/runtime/log.h"
#include "common/runtime/stop.h"
#include "feeder/capture/audit/pulled_consumers.sql.h"
#include "feeder/capture/audit/schema_1.sql.h"
#include "feeder/capture/audit/set_aside_sample.sql.h"
#include "feeder/capture/audit/settings.sql.h"
#include "feeder/capture/audit/worker_tasks.sql.h"
#include "searchdb/generations.h"
#include "searchdb/migrations.h"

namespace freshet::audit {
namespace {

using namespace std::chrono_literals;

constexpr Duration kAuditorTick = 250ms;
constexpr Duration kSampleInterval = 1s;
constexpr Duration kLongestSilence = 15s;
/// Counting a deep queue is dear, so a count is followed by a rest of so many times its length.
constexpr int kRestAfterCounting = 100;
constexpr std::int64_t kMostRowsInStep = 500;
/// What a step costs at the least, for its round trips.
constexpr std::size_t kLeastStepRows = 10;
/// A collection rests between passes for as long as these would take, so that a small one is not read without end.
constexpr std::size_t kRestRows = 2500;

Duration time_for(std::size_t rows, std::int64_t rows_per_second) {
  return Duration(1s) * static_cast<std::int64_t>(rows) / rows_per_second;
}

}  // namespace

migration::SchemaPart schema_part() {
  return {"audit", {embedded::feeder_capture_audit_schema_1_sql}};
}

std::int64_t count_worker_tasks(pg::Connection& primary) {
  const pg::Result tasks = primary.exec(embedded::feeder_capture_audit_worker_tasks_sql);
  const bool has_alerts = tasks[0].boolean(1);
  return tasks[0].integer(0) + (has_alerts ? primary.exec("select count(*) from freshet.alerts")[0].integer(0) : 0);
}

Auditor::Auditor(AuditOptions options, Metrics& metrics)
    : options_(std::move(options)), metrics_(metrics), thread_([this](const std::stop_token& stop) { run(stop); }) {}

std::string Auditor::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

void Auditor::run(const std::stop_token& stop) {
  while (sleep_for(stop, problem_.empty() ? kAuditorTick : kSampleInterval)) {
    if (!active_) continue;
    try {
      const pg::ConnectOptions connect{"freshet audit", stop, kLongestSilence};
      pg::Connection primary = capture::connect_for_reading(options_.primary_url, connect);
      primary.script(embedded::feeder_capture_audit_settings_sql);
      pg::Connection search(options_.searchdb_url, connect);
      work(primary, search, stop);
    } catch (const std::exception& error) {
      if (std::exchange(problem_, error.what()) != error.what()) log::debug("the audit waits: {}", problem_);
      publish_status();
    }
    for (CollectionAudit& audit : audits_) audit.disconnect();
  }
}

void Auditor::work(pg::Connection& primary, pg::Connection& search, const std::stop_token& stop) {
  for (TimePoint sample_due{}; active_ && !stop.stop_requested();) {
    if (Clock::now() >= sample_due) {
      follow_cluster(search);
      sample_primary(primary);
      sample_due = Clock::now() + kSampleInterval;
      problem_.clear();
      publish_status();
    }
    if (Clock::now() >= step_due_) audit_next(primary);
    sleep_for(stop, std::min(step_due_, sample_due) - Clock::now());
  }
}

void Auditor::follow_cluster(pg::Connection& search) {
  const std::optional<searchdb::Identity> identity = searchdb::read_identity(search);
  const auto live = identity ? searchdb::live_generations(search) : std::vector<searchdb::StoredGeneration>();
  replicas_.nodes.clear();
  if (live.empty()) return;
  const Generation& served = live.front().generation;
  if (served.id != replicas_.generation) {
    audits_.clear();
    definition_ = capture::decode_definition(live.front().definition);
    replicas_ = {served.id, served.columns};
    for (std::size_t i = 0; i < definition_.sources.size() && options_.rows_per_second > 0; ++i) {
      audits_.emplace_back(definition_.schema.collections[i], definition_.sources[i], metrics_);
    }
  }
  replicas_.secret = identity->secret;
  replicas_.encrypt = options_.encrypt;
  if (audits_.empty()) return;
  for (searchdb::Member& member : searchdb::list_members(search)) {
    if (member.alive() && std::ranges::count(member.ready, served.id) > 0) replicas_.nodes.push_back(std::move(member));
  }
}

void Auditor::sample_primary(pg::Connection& primary) {
  std::string rows;
  JsonWriter json(rows);
  json.begin_array();
  for (const pg::Row& row :
       primary.exec(embedded::feeder_capture_audit_set_aside_sample_sql, {raw(replicas_.generation)})) {
    json.begin_object().key("collection").string(row.view(0)).key("id").string(row.view(1));
    json.key("problem").string(row.view(2)).end_object();
  }
  json.end_array();
  set_aside_ = std::move(rows);
  worker_tasks_ = count_worker_tasks(primary);
  if (const TimePoint start = Clock::now(); start >= consumers_due_) {
    pulled_consumers_ = primary.exec(embedded::feeder_capture_audit_pulled_consumers_sql)[0].text(0);
    consumers_due_ = start + (Clock::now() - start) * kRestAfterCounting;
  }
}

void Auditor::audit_next(pg::Connection& primary) {
  const TimePoint start = Clock::now();
  const std::int64_t rate = options_.rows_per_second;
  step_due_ = start + kAuditorTick;
  for (std::size_t tried = 0; tried < audits_.size() && !replicas_.nodes.empty(); ++tried) {
    CollectionAudit& audit = audits_[turn_++ % audits_.size()];
    if (audit.resting_since() && start < *audit.resting_since() + time_for(kRestRows, rate)) continue;
    const std::size_t cost = audit.step(primary, replicas_, std::min(rate, kMostRowsInStep));
    step_due_ = start + time_for(std::max(cost, kLeastStepRows), rate);
    return;
  }
}

void Auditor::publish_status() {
  std::string status;
  JsonWriter json(status);
  json.begin_object().key("rows_per_second").integer(options_.rows_per_second).key("problem");
  problem_.empty() ? json.null() : json.string(problem_);
  json.key("collections").begin_array();
  for (const CollectionAudit& audit : audits_) audit.write_status(json);
  json.end_array().key("set_aside").raw(set_aside_);
  json.key("pulled_consumers").raw(pulled_consumers_).key("worker_tasks");
  worker_tasks_ ? json.integer(*worker_tasks_) : json.null();
  json.end_object();
  const std::scoped_lock lock(mutex_);
  status_ = std::move(status);
}

}  // namespace freshet::audit

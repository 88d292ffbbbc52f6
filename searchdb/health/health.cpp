#include "searchdb/health/health.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

namespace freshet::searchdb {
namespace {

constexpr double kLaggingSeconds = 5;
/// One retry after the default back-off is no news.
constexpr double kRetryingSeconds = 3;
constexpr double kOldEventSeconds = 300;
constexpr double kOverdueSeconds = 60;
constexpr double kBlockedAuditSeconds = 600;

std::string span_text(double seconds) {
  if (seconds < 120) return fmt::format("{:.0f} s", seconds);
  return seconds < 7200 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.0f} h", seconds / 3600);
}

std::string several(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

/// Ends a sentence with its cause, if that is known.
std::string because(const std::string& cause) {
  return cause.empty() ? "." : ": " + cause;
}

/// The one that searches read comes first.
StatusView served_replica(const Health::Entry& node) {
  const std::vector<StatusView> replicas = node.status().list("replicas");
  return replicas.empty() ? StatusView() : replicas.front();
}

double lag_seconds(const StatusView& status) {
  return status.number("lag_ms").value_or(0) / 1000;
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  constexpr std::array<std::string_view, 3> kNames = {"healthy", "degraded", "critical"};
  return kNames.at(raw(verdict));
}

Health::Health(Observation observation) : seen_(std::move(observation)) {
  for (Member& member : std::exchange(seen_.members, {})) {
    JsonValue parsed = parse_status(member.status);
    entries_.push_back({std::move(member), std::move(parsed)});
  }
  for (Entry& entry : entries_) entry.state = state_of(entry);
  check_databases();
  if (seen_.served && seen_.served->has_collections) check_columns();
  if (seen_.served && seen_.searchdb_problem.empty()) {
    check_analysis();
    check_feeders();
    check_side_tables();
    check_encryption();
    check_workers();
  }
  std::ranges::stable_sort(problems_, std::greater(), &HealthProblem::severity);
}

std::vector<const Health::Entry*> Health::members(Role role) const {
  std::vector<const Entry*> found;
  for (const Entry& entry : entries_) {
    if (entry.member.role == role) found.push_back(&entry);
  }
  return found;
}

std::string Health::state_of(const Entry& entry) const {
  const Member& member = entry.member;
  if (!seen_.searchdb_problem.empty() && (member.role != Role::node || member.id != seen_.self)) return "unknown";
  if (!member.alive()) {
    const auto is_alive = [](const Entry* other) { return other->member.alive(); };
    return member.role != Role::node && std::ranges::any_of(members(member.role), is_alive) ? "replaced" : "down";
  }
  if (member.role == Role::feeder) return entry.status().text("state");
  if (member.role == Role::worker) return "running";
  if (entry.status().list("replicas").empty()) return "waiting";
  if (!entry.status().flag("ready")) return "loading";
  return lag_seconds(served_replica(entry)) > kLaggingSeconds ? "lagging" : "ready";
}

StatusView Health::latest(Role role, std::string_view key) const {
  const Entry* best = nullptr;
  for (const Entry* entry : members(role)) {
    const JsonValue* value = entry->parsed.find(key);
    if (value == nullptr || value->items.empty()) continue;
    if (best == nullptr || entry->member.silent_for < best->member.silent_for) best = entry;
  }
  return best != nullptr && best->state != "replaced" ? best->status() : StatusView();
}

bool Health::has_active_feeder() const {
  return std::ranges::any_of(members(Role::feeder), [](const Entry* feeder) { return feeder->state == "active"; });
}

void Health::add(Verdict severity, std::string_view code, std::string detail) {
  problems_.push_back({severity, code, std::move(detail)});
}

void Health::check_databases() {
  if (!seen_.searchdb_problem.empty()) {
    add(Verdict::critical, "searchdb_unreadable", "The search DB cannot be read: " + seen_.searchdb_problem);
  } else if (!seen_.served) {
    add(Verdict::critical, "not_set_up", "The search DB has no collections: run `freshetctl init`.");
  }
  if (!seen_.primary_problem.empty()) {
    add(Verdict::critical, "primary_unreadable", "The primary cannot be read: " + seen_.primary_problem);
  }
}

void Health::check_columns() {
  std::vector<std::optional<double>> least_lag(seen_.served->columns);
  const auto column_of_node = [](const Entry* node) { return raw(node->member.column.value_or(Column{})); };
  for (const Entry* node : members(Role::node)) {
    if ((node->state != "ready" && node->state != "lagging") || column_of_node(node) >= least_lag.size()) continue;
    std::optional<double>& least = least_lag[column_of_node(node)];
    const double lag = lag_seconds(served_replica(*node));
    least = std::min(lag, least.value_or(lag));
  }
  double lag = 0;
  for (std::size_t column = 0; column < least_lag.size(); ++column) {
    lag = std::max(lag, least_lag[column].value_or(0));
    if (least_lag[column] || !seen_.searchdb_problem.empty()) continue;
    add(Verdict::critical, "column_down", fmt::format("Column {} has no ready node: searches fail.", column));
  }
  if (lag > kLaggingSeconds)
    add(Verdict::critical, "stale", fmt::format("Search is {} behind the primary.", span_text(lag)));
  for (const Entry* node : members(Role::node)) {
    const std::size_t column = column_of_node(node);
    // A node of a column that a reindex has given up may go.
    if (column >= least_lag.size() && !node->member.alive()) continue;
    check_node(*node, column < least_lag.size() && least_lag[column].value_or(0) <= kLaggingSeconds);
  }
}

void Health::check_node(const Entry& node, bool column_is_fresh) {
  const std::string& id = node.member.id;
  const StatusView replica = served_replica(node);
  if (const std::string problem = node.status()["settings"].text("problem"); node.is_running() && !problem.empty()) {
    add(Verdict::degraded, "settings_refused", fmt::format("Node {} keeps earlier settings: {}", id, problem));
  }
  if (node.state == "down") {
    add(Verdict::degraded, "node_down", fmt::format("Node {} is down.", id));
  } else if (node.state == "lagging" && column_is_fresh) {
    add(Verdict::degraded, "node_lagging",
        fmt::format("Node {} is {} behind the primary{}", id, span_text(lag_seconds(replica)),
                    because(replica.text("note"))));
  } else if (!seen_.searchdb_problem.empty()) {
    return;
  } else if (node.state == "loading" || node.state == "waiting") {
    add(Verdict::degraded, "node_not_ready",
        fmt::format("Node {} is not ready{}", id, because(node.status().text("problem"))));
  } else if (node.state == "ready" && !replica.text("note").empty() && has_active_feeder()) {
    add(Verdict::degraded, "node_follows_log",
        fmt::format("Node {} is not fed by datagrams: {}", id, replica.text("note")));
  }
}

void Health::check_analysis() {
  std::map<std::string, std::string> nodes_by_version;
  for (const Entry* node : members(Role::node)) {
    if (!node->is_running()) continue;
    // A node that is not ready gives the same as its reason.
    if (const std::string cause = node->status().text("cannot_load"); !cause.empty() && node->status().flag("ready")) {
      add(Verdict::degraded, "node_cannot_load", fmt::format("On node {}, {}", node->member.id, cause));
    }
    const StatusView replica = served_replica(*node);
    if (replica.text("generation") != std::to_string(raw(seen_.served->generation))) continue;
    std::string& nodes = nodes_by_version[replica.text("analysis").empty() ? "rules 1" : replica.text("analysis")];
    nodes.append(nodes.empty() ? "" : ", ").append(node->member.id);
  }
  if (nodes_by_version.size() < 2) return;
  std::string detail = "Nodes analyse text differently, so their answers may differ. Give them the same packages:";
  for (const auto& [version, nodes] : nodes_by_version) detail += fmt::format(" {} ({});", nodes, version);
  detail.back() = '.';
  add(Verdict::degraded, "analysis_differs", std::move(detail));
}

std::vector<StatusView> Health::bad_rows() const {
  for (const Entry* node : members(Role::node)) {
    if (node->state == "ready" || node->state == "lagging") return served_replica(*node).list("set_aside");
  }
  return {};
}

void Health::check_side_tables() {
  std::string table;
  for (const StatusView& row : bad_rows()) {
    if (std::exchange(table, row.text("collection")) == row.text("collection")) continue;
    add(Verdict::degraded, "rows_set_aside",
        fmt::format("{} has {} set aside, such as {}: {}", table, several(row.count("total"), "row"), row.text("id"),
                    row.text("problem")));
  }
}

void Health::check_feeders() {
  if (seen_.served->has_collections && !has_active_feeder()) {
    add(Verdict::critical, "no_feeder", "No feeder is active: search is getting stale, and the outbox grows.");
  }
  for (const Entry* feeder : members(Role::feeder)) {
    const std::string problem = feeder->status().text("problem");
    if (!feeder->is_running() || problem.empty()) continue;
    add(feeder->state == "active" ? Verdict::critical : Verdict::degraded, "feeder_failing",
        fmt::format("Feeder {}: {}", feeder->member.id, problem));
  }
  const StatusView feeding = latest(Role::feeder, "collections");
  for (const StatusView& collection : feeding.list("collections")) check_collection(collection);
  check_audit(feeding["audit"]);
}

void Health::check_encryption() {
  bool any_encrypts = false;
  std::string plain;
  for (const Entry& entry : entries_) {
    if (!entry.member.alive() || (entry.member.role != Role::node && entry.state != "active")) continue;
    const bool encrypts = entry.status().flag("encrypt");
    any_encrypts = any_encrypts || encrypts;
    if (!encrypts)
      plain += fmt::format("{}{} {}", plain.empty() ? "" : ", ", name_of(entry.member.role), entry.member.id);
  }
  if (any_encrypts && !plain.empty()) {
    add(Verdict::degraded, "partly_encrypted", fmt::format("Some processes have cluster.encrypt, but not: {}.", plain));
  }
}

void Health::check_collection(const StatusView& collection) {
  const std::string name = collection.text("name");
  const std::string stall = collection.text("stall");
  if (collection.text("generation") != std::to_string(raw(seen_.served->generation))) {
    const bool is_building = stall.starts_with("scanning") || stall.starts_with("copying");
    if (stall.empty() || (is_building && stall.find("cannot be read") == std::string::npos)) return;
    add(Verdict::degraded, "reindex_stalled",
        fmt::format("Collection {} of another generation is stalled: {}", name, stall));
    return;
  }
  if (const std::int64_t rows = collection.count("set_aside"); rows > 0) {
    add(Verdict::degraded, "rows_set_aside",
        fmt::format("Collection {} has {} set aside, which search lacks.", name, several(rows, "row")));
  }
  if (stall.empty()) return;
  double lag = 0;
  for (const Entry* node : members(Role::node)) {
    for (const StatusView& stalled : served_replica(*node).list("stalls")) {
      if (node->is_running() && stalled.text("collection") == name) lag = std::max(lag, lag_seconds(stalled));
    }
  }
  add(lag > kLaggingSeconds ? Verdict::critical : Verdict::degraded, "collection_stalled",
      fmt::format("Collection {} is stalled: {}", name, stall));
}

void Health::check_audit(const StatusView& audit) {
  for (const StatusView& collection : audit.list("collections")) {
    const std::string name = collection.text("name");
    if (const std::int64_t unrepaired = collection.count("unrepaired"); collection.flag("drifting")) {
      add(unrepaired > 0 ? Verdict::critical : Verdict::degraded, "drift",
          fmt::format("The audit found drift in {} of {}, and {}. Capture missed a change: check `watch`, and run "
                      "`freshetctl verify --repair`.",
                      several(collection.count("drifted"), "document"), name,
                      unrepaired > 0 ? fmt::format("could not repair {}", unrepaired) : "repaired it"));
    }
    if (collection.number("blocked_s") > kBlockedAuditSeconds) {
      add(Verdict::degraded, "audit_blocked",
          fmt::format("Collection {} is not audited{}", name, because(collection.text("problem"))));
    }
  }
}

void Health::check_workers() {
  bool any_runs = false;
  for (const Entry* worker : members(Role::worker)) {
    any_runs |= worker->is_running();
    const std::string problem = worker->status().text("problem");
    if (!worker->is_running() || problem.empty()) continue;
    add(Verdict::critical, "worker_failing", fmt::format("Worker {}: {}", worker->member.id, problem));
  }
  const std::vector<StatusView> consumers = latest(Role::worker, "consumers").list("consumers");
  const std::vector<StatusView> jobs = latest(Role::worker, "jobs").list("jobs");
  // A worker that never started, or was stopped, has left no word of what it should do.
  const StatusView sampled = latest(Role::feeder, "audit")["audit"];
  const std::optional<double> feeder_says = sampled.number("worker_tasks");
  const double tasks = seen_.worker_tasks ? static_cast<double>(*seen_.worker_tasks)
                                          : feeder_says.value_or(static_cast<double>(consumers.size() + jobs.size()));
  if (!any_runs) {
    for (const StatusView& consumer : sampled.list("pulled_consumers")) check_consumer(consumer);
    if (tasks == 0) return;
    add(Verdict::critical, "no_worker", "No worker is running: events pile up, and no job runs.");
  }
  for (const StatusView& consumer : consumers) {
    if (any_runs || consumer.text("kind") != "pulled") check_consumer(consumer);
  }
  for (const StatusView& job : jobs) check_job(job);
  for (const StatusView& alert : latest(Role::worker, "alerts").list("alerts")) check_alert(alert);
}

void Health::check_consumer(const StatusView& consumer) {
  const std::string name = consumer.text("name");
  const double oldest = consumer.number("oldest_age_s").value_or(0);
  if (const std::string problem = consumer.text("problem"); !problem.empty()) {
    add(Verdict::degraded, "consumer_failing", fmt::format("Consumer {}: {}", name, problem));
  }
  if (const std::int64_t retrying = consumer.count("retrying"); retrying > 0 && oldest > kRetryingSeconds) {
    add(Verdict::degraded, "consumer_failing",
        fmt::format("Consumer {} has failed on {} of {}{}", name, retrying,
                    several(consumer.count("queued"), "queued event"), because(consumer.text("last_error"))));
  } else if (oldest > kOldEventSeconds) {
    add(Verdict::degraded, "consumer_behind",
        fmt::format("Consumer {} is {} behind, with {}.", name, span_text(oldest),
                    several(consumer.count("queued"), "queued event")));
  }
  if (const std::int64_t dead = consumer.count("dead"); dead > 0) {
    add(Verdict::degraded, "dead_letters", fmt::format("Consumer {} has {}.", name, several(dead, "dead letter")));
  }
}

void Health::check_job(const StatusView& job) {
  const std::string name = job.text("name");
  // Unlike the latest run's state, this stays while the next run is under way.
  if (const std::string error = job.text("error"); !error.empty() || job.text("state") == "failed") {
    add(Verdict::degraded, "job_failed", fmt::format("Job {} failed{}", name, because(error)));
  }
  if (const std::optional<double> overdue = job.number("overdue_s"); overdue > kOverdueSeconds) {
    add(Verdict::degraded, "job_overdue", fmt::format("Job {} should have started {} ago.", name, span_text(*overdue)));
  }
}

void Health::check_alert(const StatusView& alert) {
  const std::string name = alert.text("name");
  if (const std::optional<double> lag = alert.number("lag_s"); lag > kOverdueSeconds) {
    const std::string cause = alert.text("waits_for");
    add(Verdict::degraded, "alert_behind",
        fmt::format("Alert {} is {} behind{}", name, span_text(*lag),
                    because(cause.empty() ? "" : "it waits for " + cause)));
  }
  if (const std::int64_t searches = alert.count("set_aside"); searches > 0) {
    add(Verdict::degraded, "searches_set_aside",
        fmt::format("Alert {} has set aside {} of its searches{}", name, searches,
                    because(alert.text("first_set_aside"))));
  }
}

void Health::write(JsonWriter& json) const {
  json.begin_object().key("verdict").string(name_of(verdict())).key("problems").begin_array();
  for (const auto& [severity, code, detail] : problems_) {
    json.begin_object().key("severity").string(name_of(severity)).key("code").string(code);
    json.key("detail").string(detail).end_object();
  }
  json.end_array().end_object();
}

void Health::write_members(JsonWriter& json, Role role) const {
  json.begin_array();
  for (const Entry* entry : members(role)) {
    const Member& member = entry->member;
    json.begin_object().key("name").string(member.id).key("address").string(member.address);
    if (member.column) json.key("column").integer(raw(*member.column));
    json.key("alive").boolean(member.alive()).key("age_ms").integer(member.silent_for.count());
    json.key("state").string(entry->state).key("status").raw(member.status).end_object();
  }
  json.end_array();
}

}  // namespace freshet::searchdb

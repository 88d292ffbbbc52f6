#include "feeder/capture/status_reporter.h"

#include <map>
#include <utility>

#include "common/json/json_writer.h"
#include "common/runtime/log.h"
#include "common/runtime/stop.h"

namespace freshet::capture {
namespace {

using namespace std::chrono_literals;

constexpr Duration kAnnounceTimeout = 2s;
constexpr Duration kStatusCheckInterval = 100ms;

void write_collection(JsonWriter& json, const CollectionStatus& collection) {
  json.begin_object().key("generation").string(std::to_string(raw(collection.generation)));
  json.key("name").string(collection.name).key("stall");
  collection.stall.empty() ? json.null() : json.string(collection.stall);
  json.key("scanning").boolean(collection.scanning).key("scanned_rows").integer(collection.scanned_rows);
  json.key("estimated_rows").integer(collection.estimated_rows).key("backlog").integer(collection.backlog);
  json.key("set_aside").integer(collection.set_aside).end_object();
}

}  // namespace

StatusReporter::StatusReporter(std::string searchdb_url, const std::string& address, Metrics& metrics,
                               std::function<std::string()> audit_status)
    : url_(std::move(searchdb_url)),
      id_(searchdb::process_member_id()),
      metrics_(metrics),
      audit_status_(std::move(audit_status)),
      member_{searchdb::Role::feeder, id_, address} {
  waiting("starting");
  thread_ = std::jthread([this](const std::stop_token& stop) { announce_until(stop); });
}

void StatusReporter::waiting(const std::string& problem) {
  report("waiting", problem, {}, {});
}

void StatusReporter::standing_by() {
  report("standby", "", {}, {});
}

void StatusReporter::feeding(const SessionStatus& session, const publish::PublisherStatus& publisher) {
  report("active", "", session, publisher);
}

void StatusReporter::held_up(const std::string& problem) {
  SessionStatus session = session_;
  if (session.lag) *session.lag += Clock::now() - reported_at_;
  report(std::string(state_), problem, session, publisher_);
}

void StatusReporter::report(std::string_view state, const std::string& problem, const SessionStatus& session,
                            const publish::PublisherStatus& publisher) {
  session_ = session;
  publisher_ = publisher;
  reported_at_ = Clock::now();
  const double lag_ms = std::chrono::duration<double, std::milli>(session.lag.value_or(0s)).count();
  std::string status;
  JsonWriter json(status);
  json.begin_object().key("state").string(state).key("problem");
  problem.empty() ? json.null() : json.string(problem);
  json.key("epoch").integer(raw(session.epoch)).key("lag_ms");
  session.lag ? json.decimal(static_cast<std::int64_t>(lag_ms * 10), 1) : json.null();
  json.key("updates").integer(publisher.updates).key("datagrams").integer(publisher.datagrams);
  json.key("naks")
      .integer(publisher.naks)
      .key("repairs")
      .integer(publisher.repairs)
      .key("gone")
      .integer(publisher.gone);
  json.key("secret_id");
  state == "active" ? json.string(std::to_string(publisher.secret_id)) : json.null();
  if (state == "active") json.key("encrypt").boolean(publisher.encrypt);
  if (state == "active") json.key("audit").raw(audit_status_());
  json.key("collections").begin_array();
  for (const CollectionStatus& collection : session.collections) write_collection(json, collection);
  json.end_array().end_object();

  metrics_.gauge("freshet_feeder_active", "1 while this feeder holds the lease").Set(state == "active" ? 1 : 0);
  metrics_.gauge("freshet_feeder_lag_seconds", "Age of the last watermark's poll").Set(lag_ms / 1000);
  // During a reindex a name is in two generations: the first, which is the one that is served, counts.
  std::map<prometheus::Gauge*, double> values;
  for (const CollectionStatus& collection : session.collections) {
    const auto set = [&](const char* name, const char* help, auto value) {
      values.emplace(&metrics_.gauge(name, help, {{"collection", collection.name}}), static_cast<double>(value));
    };
    set("freshet_feeder_stalled", "1 while watermarks do not vouch for the collection", !collection.stall.empty());
    set("freshet_feeder_backlog_keys", "Keys that were polled and are not logged yet", collection.backlog);
    set("freshet_feeder_set_aside_rows", "Rows that cannot be indexed", collection.set_aside);
    set("freshet_feeder_scanned_rows", "Rows that the latest scan has read", collection.scanned_rows);
  }
  for (prometheus::Gauge* gauge : std::exchange(collection_gauges_, {})) values.emplace(gauge, 0);
  for (const auto& [gauge, value] : values) {
    gauge->Set(value);
    collection_gauges_.push_back(gauge);
  }
  const std::scoped_lock lock(mutex_);
  member_.status = std::move(status);
  state_ = state;
}

void StatusReporter::announce_until(const std::stop_token& stop) {
  std::optional<pg::Connection> search;
  std::string announced_state;
  TimePoint due;
  for (bool running = true; running;) {
    running = sleep_for(stop, kStatusCheckInterval);
    std::unique_lock lock(mutex_);
    if (running && state_ == announced_state && Clock::now() < due) continue;
    const searchdb::Member member = member_;
    announced_state = state_;
    lock.unlock();
    due = Clock::now() + searchdb::kAnnounceInterval;
    try {
      if (running && !search) search.emplace(url_, pg::ConnectOptions{"freshet-feeder", stop, kAnnounceTimeout});
      if (running) searchdb::announce(*search, member);
      if (!running && search) searchdb::withdraw(*search, member.role, member.id);
    } catch (const std::runtime_error& error) {
      log::debug("cannot announce this feeder: {}", error.what());
      search.reset();
    }
  }
}

}  // namespace freshet::capture

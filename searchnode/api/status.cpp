#include "searchnode/api/status.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>

#include "common/json/json_writer.h"
#include "common/runtime/command_line.h"
#include "common/runtime/secrets.h"
#include "common/schema/side_table.h"
#include "searchdb/health/health.h"

namespace freshet::api {
namespace {

using cluster::NodeReport;
using replica::ReplicaView;
using searchdb::GenerationState;

constexpr std::chrono::seconds kOldDirectory{3};

std::size_t resident_bytes() {
  std::size_t total_pages = 0;
  std::size_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> total_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

std::int64_t whole_ms(Duration duration) {
  return std::chrono::duration_cast<std::chrono::milliseconds>(duration).count();
}

std::string_view name_of(GenerationState state) {
  if (state == GenerationState::retired) return "retired";
  return state == GenerationState::current ? "current" : "building";
}

void write_text_or_null(JsonWriter& json, std::string_view text) {
  text.empty() ? json.null() : json.string(text);
}

void write_contents(JsonWriter& json, const Schema& schema, const std::optional<ReplicaView>& served) {
  std::uint64_t documents = 0;
  for (CollectionIndex i = 0; served && i < schema.collections.size(); ++i) {
    if (!is_side_table(schema.collections[i])) documents += served->view.documents(i);
  }
  json.key("documents").integer(documents);
  json.key("index_bytes").integer(served ? served->view.memory_bytes() : 0);
  if (!served) {
    json.key("as_of").null().key("lag_ms").null().key("stalls").begin_array().end_array();
    return;
  }
  const WallTime as_of = served->watermark->as_of;
  json.key("as_of").time(as_of).key("lag_ms").decimal(replica::lag_of(as_of, wall_now()).count(), 3);
  json.key("stalls").begin_array();
  for (const Stall& stall : served->watermark->stalls) {
    if (stall.collection >= schema.collections.size()) continue;
    json.begin_object().key("collection").string(schema.collections[stall.collection].name);
    json.key("lag_ms").integer(whole_ms(wall_now() - std::min(std::max(stall.as_of, WallTime()), as_of)));
    json.key("reason").string(stall.reason).end_object();
  }
  json.end_array();
}

/// Rows of side tables that the feeder could read, and that make no sense.
void write_bad_rows(JsonWriter& json, const parse::SideRows* rows) {
  json.begin_array();
  for (std::size_t i = 0; rows != nullptr && i < rows->set_aside.size(); ++i) {
    const parse::SideRows::SetAside& table = rows->set_aside[i];
    for (const parse::SideRows::BadRow& row : table.first) {
      json.begin_object().key("collection").string(table.table).key("id").string(row.id);
      json.key("problem").string(row.problem).key("total").integer(table.count).end_object();
    }
  }
  json.end_array();
}

void write_replica(JsonWriter& json, const NodeReport::Held& held) {
  const Generation& generation = held.catalog->generation();
  const replica::SubscriptionStatus& subscription = held.subscription;
  json.begin_object().key("generation").string(std::to_string(raw(generation.id)));
  json.key("ready").boolean(held.replica->is_ready()).key("sequence").integer(raw(subscription.next));
  write_contents(json, generation.schema, held.replica->read());
  write_bad_rows(json.key("set_aside"), held.side_rows.get());
  json.key("analysis").string(held.analysis).key("source").string(name_of(subscription.source));
  write_text_or_null(json.key("note"), subscription.reason);
  json.key("naks").integer(subscription.naks).key("repairs").integer(subscription.repairs).end_object();
}

void write_settings(JsonWriter& json, const NodeReport& report, const NodeSettings::Status& settings) {
  json.begin_object().key("revision").string(std::to_string(settings.revision)).key("generation");
  report.generations.empty() ? json.null()
                             : json.string(std::to_string(raw(report.generations[0].catalog->generation().id)));
  json.key("keys_from").string(settings.has_own_keys ? "file" : "search DB").key("overridden").begin_array();
  for (const std::string& section : settings.overridden) json.string(section);
  write_text_or_null(json.end_array().key("problem"), settings.problem);
  json.end_object();
}

void write_generation(JsonWriter& json, const NodeReport::Held& held) {
  const Generation& generation = held.catalog->generation();
  json.begin_object().key("id").string(std::to_string(raw(generation.id))).key("state").string(name_of(held.state));
  json.key("columns").integer(generation.columns).key("collections").begin_array();
  for (const Collection& collection : generation.schema.collections) {
    if (is_side_table(collection)) continue;
    json.begin_object().key("name").string(collection.name).key("fields").begin_array();
    for (const Field& field : collection.fields) {
      json.begin_object().key("name").string(field.name).key("type").string(name_of(field.type)).end_object();
    }
    json.end_array().end_object();
  }
  json.end_array().end_object();
}

/// The cluster as the search DB last listed it, and this node as it is now.
searchdb::Observation observe(const NodeReport& report, const NodeStats& stats, const std::string& own_status) {
  searchdb::Observation seen{.searchdb_problem = report.searchdb.problem, .self = stats.name};
  const searchdb::Directory* directory = report.searchdb.directory.get();
  if (directory != nullptr) seen.members = directory->members;
  if (directory != nullptr && !directory->generations.empty()) {
    seen.served = searchdb::Observation::Served::of(directory->generations.front().generation);
  }
  const bool is_recent =
      directory != nullptr && directory->read_at && Clock::now() - *directory->read_at < kOldDirectory;
  if (!is_recent && seen.searchdb_problem.empty()) seen.searchdb_problem = "it does not answer";
  const searchdb::Member self{.role = searchdb::Role::node,
                              .id = stats.name,
                              .address = stats.address,
                              .column = stats.column,
                              .status = own_status};
  const auto listed = std::ranges::find_if(
      seen.members, [&](const searchdb::Member& member) { return member.role == self.role && member.id == self.id; });
  (listed != seen.members.end() ? *listed : seen.members.emplace_back()) = self;
  return seen;
}

void update_replica_gauges(Metrics& metrics, const ReplicaView& served) {
  const Schema& schema = served.view.generation().schema;
  for (CollectionIndex i = 0; i < schema.collections.size(); ++i) {
    const Metrics::Labels labels{{"collection", schema.collections[i].name}};
    const std::optional<WallTime> as_of = replica::vouched_as_of(*served.watermark, {&i, 1});
    metrics.gauge("freshet_lag_seconds", "How far this node's column is behind the primary", labels)
        .Set(as_of ? std::chrono::duration<double>(replica::lag_of(*as_of, wall_now())).count()
                   : std::numeric_limits<double>::infinity());
    metrics.gauge("freshet_documents", "Documents in this node's column", labels)
        .Set(static_cast<double>(served.view.documents(i)));
  }
  metrics.gauge("freshet_index_bytes", "Memory that the index takes")
      .Set(static_cast<double>(served.view.memory_bytes()));
}

}  // namespace

std::string node_status(const NodeReport& report, const NodeStats& stats) {
  std::string out;
  JsonWriter json(out);
  json.begin_object().key("address").string(stats.address).key("column").integer(raw(stats.column));
  json.key("ready").boolean(report.obstacle.empty());
  write_text_or_null(json.key("problem"), report.searchdb.problem.empty()
                                              ? report.obstacle
                                              : "cannot read the search DB: " + report.searchdb.problem);
  write_text_or_null(json.key("cannot_load"), report.refusal);
  json.key("version").string(version()).key("uptime_s").integer(whole_ms(stats.uptime) / 1000);
  json.key("requests").integer(stats.requests).key("errors").integer(stats.errors);
  json.key("live_subscribers").integer(stats.live_subscribers).key("resident_bytes").integer(resident_bytes());
  write_settings(json.key("settings"), report, stats.settings);
  const searchdb::Directory* directory = report.searchdb.directory.get();
  json.key("encrypt").boolean(report.encrypt).key("secret_id");
  directory != nullptr ? json.string(std::to_string(secret_id(directory->identity.secret))) : json.null();
  json.key("replicas").begin_array();
  for (const NodeReport::Held& held : report.generations) {
    if (held.replica) write_replica(json, held);
  }
  json.end_array().end_object();
  return out;
}

std::string cluster_status(const NodeReport& report, const NodeStats& stats) {
  const searchdb::Directory* directory = report.searchdb.directory.get();
  std::string out;
  JsonWriter json(out);
  const std::string own_status = node_status(report, stats);
  const searchdb::Health health(observe(report, stats, own_status));
  json.begin_object().key("version").string(version()).key("node").raw(own_status);
  health.write(json.key("health"));
  json.key("members_age_ms");
  directory != nullptr && directory->read_at ? json.integer(whole_ms(Clock::now() - *directory->read_at)) : json.null();
  json.key("generations").begin_array();
  for (const NodeReport::Held& held : report.generations) write_generation(json, held);
  json.end_array();
  health.write_members(json.key("nodes"), searchdb::Role::node);
  health.write_members(json.key("feeders"), searchdb::Role::feeder);
  health.write_members(json.key("workers"), searchdb::Role::worker);
  json.end_object();
  return out;
}

void update_gauges(Metrics& metrics, const NodeReport& report, const NodeStats& stats) {
  const auto set = [&](const std::string& name, const std::string& help, std::size_t value) {
    metrics.gauge(name, help).Set(static_cast<double>(value));
  };
  set("freshet_ready", "1 if this node answers in full for its own column", report.obstacle.empty());
  set("freshet_searchdb_up", "1 if this node can read the search DB",
      report.searchdb.link == cluster::Registrar::Link::up);
  set("freshet_http_connections", "Open connections", stats.connections);
  set("freshet_searches_pending", "Searches that are begun and not answered", stats.pending);
  set("freshet_searches_waiting", "Searches that wait for updates to reach this node", stats.waiting);
  set("freshet_search_memory_bytes", "Memory of searches in progress and of unsent answers", stats.search_bytes);
  set("freshet_searches_expensive", "Searches that run on the slow threads or wait for them", stats.expensive);
  set("freshet_live_subscribers", "Open streams of live searches", stats.live_subscribers);
  set("freshet_live_searches", "Different searches among those streams", stats.live_searches);
  set("process_resident_memory_bytes", "Resident memory", resident_bytes());
  if (report.generations.empty() || !report.generations.front().replica) return;
  if (const std::shared_ptr<const parse::SideRows>& rows = report.generations.front().side_rows) {
    for (const parse::SideRows::SetAside& table : rows->set_aside) {
      metrics.gauge("freshet_set_aside_rows", "Synonyms or rules that are ignored", {{"collection", table.table}})
          .Set(static_cast<double>(table.count));
    }
  }
  if (const std::optional<ReplicaView> served = report.generations.front().replica->read()) {
    update_replica_gauges(metrics, *served);
  }
}

}  // namespace freshet::api

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <span>
#include <utility>

#include "common/json/json_writer.h"
#include "ctl/commands.h"
#include "ctl/status_outbox.sql.h"
#include "ctl/status_set_aside.sql.h"
#include "ctl/worker/worker_commands.h"
#include "feeder/capture/audit/auditor.h"
#include "feeder/capture/state/pairing.h"
#include "searchdb/generations.h"
#include "searchdb/health/health.h"
#include "searchdb/migrations.h"
#include "worker/runtime/report.h"

namespace freshet::ctl {
namespace {

using namespace std::chrono_literals;
using searchdb::Health;
using searchdb::Observation;
using searchdb::Role;
using searchdb::StatusView;

constexpr std::int64_t kMostOutboxRowsCounted = 1'000'000;
const pg::ConnectOptions kStatusConnection{"freshetctl", {}, 30s};

/// `pattern` around the member's text, unless that is empty.
std::string phrase(const StatusView& view, std::string_view key, fmt::format_string<std::string> pattern) {
  return view.text(key).empty() ? "" : fmt::format(pattern, worker::printable(view.text(key)));
}

std::string lag_phrase(const StatusView& view) {
  return view.number("lag_ms") ? fmt::format(", lag {:.1f} ms", *view.number("lag_ms")) : "";
}

std::string describe_audit(const StatusView& audit) {
  std::string text = phrase(audit, "problem", "    the audit waits: {}\n");
  for (const StatusView& collection : audit.list("collections")) {
    text += fmt::format(
        "    audit of {}: {} rows checked, {} passes, {}{}\n", collection.text("name"), collection.count("checked"),
        collection.count("passes"),
        collection.count("drifted") == 0 ? "all equal" : fmt::format("{} drifted", collection.count("drifted")),
        phrase(collection, "problem", " (waits: {})"));
    for (const StatusView& example : collection.list("examples")) {
      text += phrase(example, "id", "      \"{}\"") + phrase(example, "what", " {}\n");
    }
  }
  return text;
}

std::string describe_member(const Health::Entry& entry) {
  const searchdb::Member& member = entry.member;
  std::string text = "  " + member.id + (member.column ? fmt::format(", column {}", raw(*member.column)) : "");
  if (!member.alive()) {
    return text +
           fmt::format(": {}, silent for {} s\n", entry.state == "down" ? "DEAD" : entry.state, member.silent_for / 1s);
  }
  const StatusView view = entry.status();
  text += ": " + entry.state + phrase(view, "problem", " ({})") + lag_phrase(view) + "\n";
  for (const StatusView& replica : view.list("replicas")) {
    text += phrase(replica, "generation", "    generation {}:") + phrase(replica, "documents", " {} documents") +
            lag_phrase(replica) + phrase(replica, "source", ", by {}") + phrase(replica, "note", " ({})") + "\n";
  }
  // A feeder that cannot work has not looked at its collections since.
  const std::string sound = view.text("problem").empty() ? "up to date" : "waits for the feeder";
  for (const StatusView& collection : view.list("collections")) {
    text += phrase(collection, "name", "    {}") + phrase(collection, "generation", " in generation {}: ") +
            (collection.text("stall").empty() ? sound : phrase(collection, "stall", "{}")) +
            phrase(collection, "backlog", ", {} keys in hand") + "\n";
  }
  return text + describe_audit(view["audit"]);
}

StatusSection members_section(const Health& health, Role role) {
  StatusSection section{fmt::format("{}s", name_of(role))};
  JsonWriter json(section.json);
  health.write_members(json, role);
  for (const Health::Entry* entry : health.members(role)) section.text += describe_member(*entry);
  section.text = fmt::format("{}:{}\n{}", section.name, section.text.empty() ? " none" : "", section.text);
  return section;
}

StatusSection health_section(const Health& health) {
  StatusSection section{"health", "", fmt::format("health: {}\n", name_of(health.verdict()))};
  JsonWriter json(section.json);
  health.write(json);
  for (const searchdb::HealthProblem& problem : health.problems()) {
    section.text += fmt::format("  {}: {}\n", name_of(problem.severity), worker::printable(problem.detail));
  }
  return section;
}

StatusSection generations_section(const std::vector<searchdb::StoredGeneration>& live) {
  StatusSection section{"generations", "", "generations:\n"};
  JsonWriter json(section.json);
  json.begin_array();
  for (const auto& [generation, state, definition, scanned] : live) {
    const std::string_view name = state == searchdb::GenerationState::current ? "current" : "building";
    json.begin_object().key("id").string(std::to_string(raw(generation.id))).key("state").string(name);
    json.key("scanned").boolean(scanned).key("columns").integer(generation.columns).key("collections").begin_array();
    section.text += fmt::format("  {}: {}{}; columns: {}; collections:", raw(generation.id), name,
                                scanned ? "" : ", not scanned yet", generation.columns);
    for (const Collection& collection : generation.schema.collections) {
      json.string(collection.name);
      section.text += " " + collection.name;
    }
    json.end_array().end_object();
    section.text += "\n";
  }
  json.end_array();
  return section;
}

StatusSection outbox_section(pg::Connection& primary) {
  const pg::Result outbox = primary.exec(embedded::ctl_status_outbox_sql, {kMostOutboxRowsCounted});
  const std::int64_t rows = outbox[0].integer(0);
  const std::int64_t bytes = outbox[0].integer(1);
  return {"outbox", fmt::format(R"({{"rows":{},"bytes":{}}})", rows, bytes),
          fmt::format("outbox: {}{} rows, {} kB on disk\n", rows == kMostOutboxRowsCounted ? "at least " : "", rows,
                      bytes / 1000)};
}

StatusSection set_aside_section(pg::Connection& primary, const Observation& seen) {
  StatusSection section{"set_aside"};
  JsonWriter json(section.json);
  json.begin_array();
  std::string listed;
  const auto add = [&](const std::string& collection, std::string_view id, std::string_view problem, std::int64_t total,
                       std::optional<std::string_view> since) {
    json.begin_object().key("collection").string(collection).key("id").string(id);
    json.key("problem").string(problem).key("since");
    since ? json.string(*since) : json.null();
    json.key("total").integer(total).end_object();
    if (std::exchange(listed, collection) != collection) {
      section.text +=
          fmt::format("set aside in {}: {}{}\n", collection, total, since ? " (all are in freshet.set_aside)" : "");
    }
    // Quoted, so that a row's text cannot pass for a line of ours or steer the terminal.
    JsonWriter(section.text.append("  ")).string(id);
    JsonWriter(section.text.append(": ")).string(problem);
    section.text += "\n";
  };
  const GenerationId generation = seen.served ? seen.served->generation : GenerationId{};
  for (const pg::Row& row : primary.exec(embedded::ctl_status_set_aside_sql, {raw(generation)})) {
    add(row.text(0), row.view(1), row.view(2), row.integer(4), row.view(3));
  }
  const Health health(seen);
  for (const StatusView& row : health.bad_rows()) {
    add(row.text("collection"), row.text("id"), row.text("problem"), row.count("total"), std::nullopt);
  }
  json.end_array();
  return section;
}

void observe_search(const Config& config, Observation& seen, std::vector<StatusSection>& sections) {
  pg::Connection search(config.searchdb_url(), kStatusConnection);
  // Not by its identity: a role that only monitors may not read the secret.
  if (!searchdb::pending_migrations(search).empty()) throw pg::Error(searchdb::not_set_up(search), "", false);
  const std::vector<searchdb::StoredGeneration> live = searchdb::live_generations(search);
  sections.push_back(generations_section(live));
  seen.members = searchdb::list_members(search);
  if (!live.empty()) seen.served = Observation::Served::of(live.front().generation);
}

void observe_primary(const Config& config, Observation& seen, std::vector<StatusSection>& sections) {
  pg::Connection primary(config.primary_url(), kStatusConnection);
  if (!capture::read_pairing(primary)) throw pg::Error("it is not set up; run `freshetctl init`", "", false);
  sections.push_back(outbox_section(primary));
  sections.push_back(set_aside_section(primary, seen));
  for (StatusSection& section : worker_status(primary)) sections.push_back(std::move(section));
  seen.worker_tasks = audit::count_worker_tasks(primary);
}

std::string status_json(const std::vector<StatusSection>& sections, const std::vector<std::string>& unreadable) {
  std::string out;
  JsonWriter json(out);
  json.begin_object();
  for (const StatusSection& section : sections) json.key(section.name).raw(section.json);
  json.key("problems").begin_array();
  for (const std::string& problem : unreadable) json.string(problem);
  json.end_array().end_object();
  return out + "\n";
}

}  // namespace

int status(const Config& config, const StatusOptions& options) {
  // On a bad day, what one database knows is worth having without the other.
  Observation seen;
  std::vector<StatusSection> sections;
  std::vector<StatusSection> of_primary;
  std::vector<std::string> unreadable;
  try {
    observe_search(config, seen, sections);
  } catch (const pg::Error& error) {
    seen.searchdb_problem = error.what();
    unreadable.push_back("the search DB: " + seen.searchdb_problem);
  }
  try {
    observe_primary(config, seen, of_primary);
  } catch (const pg::Error& error) {
    seen.primary_problem = error.what();
    unreadable.push_back("the primary: " + seen.primary_problem);
  }
  const bool knows_members = seen.searchdb_problem.empty();
  const Health health(std::move(seen));
  sections.insert(sections.begin(), health_section(health));
  for (const Role role : {Role::feeder, Role::node, Role::worker}) {
    if (knows_members) sections.push_back(members_section(health, role));
  }
  std::ranges::move(of_primary, std::back_inserter(sections));

  if (options.json) {
    fmt::print("{}", status_json(sections, unreadable));
  } else {
    for (const StatusSection& section : std::span(sections).first(options.check ? 1 : sections.size()))
      fmt::print("{}", section.text);
  }
  if (options.check) return health.verdict() == searchdb::Verdict::healthy ? 0 : 1;
  for (const std::string& problem : unreadable) fmt::print(stderr, "freshetctl: cannot read {}\n", problem);
  return unreadable.empty() ? 0 : 1;
}

}  // namespace freshet::ctl

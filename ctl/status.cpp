#include <fmt/core.h>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include <utility>

#include "common/json/json_writer.h"
#include "ctl/commands.h"
#include "ctl/status_outbox.sql.h"
#include "ctl/status_set_aside.sql.h"
#include "ctl/worker/worker_commands.h"
#include "feeder/capture/state/pairing.h"
#include "searchdb/generations.h"
#include "searchdb/membership.h"
#include "searchdb/migrations.h"

namespace freshet::ctl {
namespace {

using namespace std::chrono_literals;
using searchdb::Member;
using searchdb::Role;

constexpr std::int64_t kMostOutboxRowsCounted = 1'000'000;
const pg::ConnectOptions kStatusConnection{"freshetctl", {}, 30s};

/// Reads a member's status, which may be of another release: what is absent reads as empty.
class StatusView {
 public:
  explicit StatusView(boost::json::value value) : value_(std::move(value)) {}

  std::string text(std::string_view key) const {
    const boost::json::value* member = find(key);
    if (member == nullptr || member->is_null()) return "";
    if (member->is_double()) return fmt::format("{:.1f}", member->get_double());
    return member->is_string() ? std::string(member->get_string()) : boost::json::serialize(*member);
  }
  /// `pattern` around the member's text, unless that is empty.
  std::string phrase(std::string_view key, fmt::format_string<std::string> pattern) const {
    return text(key).empty() ? "" : fmt::format(pattern, text(key));
  }
  std::vector<StatusView> list(std::string_view key) const {
    const boost::json::value* member = find(key);
    if (member == nullptr || !member->is_array()) return {};
    return {member->get_array().begin(), member->get_array().end()};
  }

 private:
  const boost::json::value* find(std::string_view key) const {
    return value_.is_object() ? value_.get_object().if_contains(key) : nullptr;
  }

  boost::json::value value_;
};

std::string describe_member(const Member& member) {
  std::string text = "  " + member.id + (member.column ? fmt::format(", column {}", raw(*member.column)) : "");
  if (!member.alive()) return text + fmt::format(": DEAD, silent for {} s\n", member.silent_for / 1s);
  const StatusView view(boost::json::parse(member.status));
  if (member.role == Role::node) text += member.ready.empty() ? ": loading" : ": ready";
  text += view.phrase("state", ": {}") + view.phrase("problem", " ({})") + view.phrase("lag_ms", ", lag {} ms") + "\n";
  for (const StatusView& replica : view.list("replicas")) {
    text += replica.phrase("generation", "    generation {}:") + replica.phrase("documents", " {} documents") +
            replica.phrase("lag_ms", ", lag {} ms") + replica.phrase("source", ", by {}") +
            replica.phrase("note", " ({})") + "\n";
  }
  for (const StatusView& collection : view.list("collections")) {
    text += collection.phrase("name", "    {}") + collection.phrase("generation", " in generation {}: ") +
            (collection.text("stall").empty() ? "up to date" : collection.text("stall")) +
            collection.phrase("backlog", ", {} keys in hand") + "\n";
  }
  return text;
}

StatusSection members_section(const std::vector<Member>& members, Role role) {
  StatusSection section{fmt::format("{}s", name_of(role))};
  JsonWriter json(section.json);
  json.begin_array();
  for (const Member& member : members) {
    if (member.role != role) continue;
    json.begin_object().key("name").string(member.id).key("address").string(member.address);
    if (member.column) json.key("column").integer(raw(*member.column));
    json.key("alive").boolean(member.alive()).key("age_ms").integer(member.silent_for.count());
    json.key("status").raw(member.status).end_object();
    section.text += describe_member(member);
  }
  json.end_array();
  section.text = fmt::format("{}:{}\n{}", section.name, section.text.empty() ? " none" : "", section.text);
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

StatusSection set_aside_section(pg::Connection& primary, GenerationId generation) {
  StatusSection section{"set_aside"};
  JsonWriter json(section.json);
  json.begin_array();
  std::string collection;
  for (const pg::Row& row : primary.exec(embedded::ctl_status_set_aside_sql, {raw(generation)})) {
    json.begin_object().key("collection").string(row.view(0)).key("id").string(row.view(1));
    json.key("problem").string(row.view(2)).key("since").string(row.view(3));
    json.key("total").integer(row.integer(4)).end_object();
    if (std::exchange(collection, row.text(0)) != row.view(0)) {
      section.text += fmt::format("set aside in {}: {} (all are in freshet.set_aside)\n", collection, row.integer(4));
    }
    // Quoted, so that a row's text cannot pass for a line of ours or steer the terminal.
    JsonWriter(section.text.append("  ")).string(row.view(1));
    JsonWriter(section.text.append(": ")).string(row.view(2));
    section.text += "\n";
  }
  json.end_array();
  return section;
}

/// Returns the current generation's id, or 0.
GenerationId report_search(const Config& config, std::vector<StatusSection>& sections) {
  pg::Connection search(config.searchdb_url(), kStatusConnection);
  if (!searchdb::read_identity(search)) throw pg::Error("it is not set up; run `freshetctl init`", "", false);
  const std::vector<searchdb::StoredGeneration> live = searchdb::live_generations(search);
  sections.push_back(generations_section(live));
  const std::vector<Member> members = searchdb::list_members(search);
  for (const Role role : {Role::feeder, Role::node, Role::worker}) sections.push_back(members_section(members, role));
  return live.empty() ? GenerationId{} : live.front().generation.id;
}

void report_primary(const Config& config, GenerationId generation, std::vector<StatusSection>& sections) {
  pg::Connection primary(config.primary_url(), kStatusConnection);
  if (!capture::read_pairing(primary)) throw pg::Error("it is not set up; run `freshetctl init`", "", false);
  sections.push_back(outbox_section(primary));
  sections.push_back(set_aside_section(primary, generation));
  for (StatusSection& section : worker_status(primary)) sections.push_back(std::move(section));
}

}  // namespace

int status(const Config& config, bool as_json) {
  // On a bad day, what one database knows is worth having without the other.
  std::vector<StatusSection> sections;
  std::vector<std::string> problems;
  GenerationId current{};
  try {
    current = report_search(config, sections);
  } catch (const pg::Error& error) {
    problems.push_back(fmt::format("the search DB: {}", error.what()));
  }
  try {
    report_primary(config, current, sections);
  } catch (const pg::Error& error) {
    problems.push_back(fmt::format("the primary: {}", error.what()));
  }
  std::string out;
  if (as_json) {
    JsonWriter json(out);
    json.begin_object();
    for (const StatusSection& section : sections) json.key(section.name).raw(section.json);
    json.key("problems").begin_array();
    for (const std::string& problem : problems) json.string(problem);
    json.end_array().end_object();
    out += "\n";
  } else {
    for (const StatusSection& section : sections) out += section.text;
  }
  fmt::print("{}", out);
  for (const std::string& problem : problems) fmt::print(stderr, "freshetctl: cannot read {}\n", problem);
  return problems.empty() ? 0 : 1;
}

}  // namespace freshet::ctl

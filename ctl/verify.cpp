#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/json/json_writer.h"
#include "common/pg/sql_text.h"
#include "ctl/commands.h"
#include "ctl/verify/audit.h"
#include "feeder/capture/outbox/triggers.h"
#include "feeder/capture/source/definition.h"
#include "searchdb/generations.h"
#include "searchdb/membership.h"
#include "searchdb/migrations.h"

namespace freshet::ctl {
namespace {

constexpr std::size_t kMostListed = 100;
constexpr std::size_t kKeysPerRepairRow = 500;

/// One run of `freshetctl verify`, on the current generation.
class Verification {
 public:
  Verification(const Config& config, const VerifyOptions& options)
      : options_(options), primary_(capture::connect_for_reading(config.primary_url(), {"freshetctl verify"})) {
    pg::Connection search(config.searchdb_url(), {"freshetctl"});
    const std::optional<searchdb::Identity> identity = searchdb::read_identity(search);
    const auto live = identity ? searchdb::live_generations(search) : std::vector<searchdb::StoredGeneration>();
    if (live.empty()) throw std::runtime_error("the search DB is not set up; run `freshetctl init`");
    secret_ = identity->secret;
    generation_ = live.front().generation.id;
    definition_ = capture::decode_definition(live.front().definition);
    for (searchdb::Member& member : searchdb::list_members(search)) {
      if (member.role != searchdb::Role::node || raw(*member.column) >= definition_.columns) continue;
      if (!member.alive()) fmt::print("node {} is dead, and is left out\n", member.id);
      if (member.alive()) nodes_.push_back(std::move(member));
    }
  }

  bool run() {
    for (std::uint32_t column = 0; column < definition_.columns; ++column) {
      if (std::ranges::count(nodes_, Column{column}, &searchdb::Member::column) > 0) continue;
      fmt::print("column {} has no live node to compare\n", column);
      equal_ = false;
    }
    for (std::size_t i = 0; i < definition_.sources.size() && !nodes_.empty(); ++i) {
      const Collection& collection = definition_.schema.collections[i];
      Audit audit(primary_, collection, definition_.sources[i], definition_.columns);
      fmt::print("{}: {} documents on the primary\n", collection.name, audit.documents());
      if (audit.unfit() > 0) fmt::print("  {} more cannot be indexed; see `freshetctl status`\n", audit.unfit());
      for (const searchdb::Member& node : nodes_) check_node(audit, collection, node);
    }
    return equal_;
  }

 private:
  void check_node(Audit& audit, const Collection& collection, const searchdb::Member& node) {
    const std::string label = fmt::format("  node {}, column {}", node.id, raw(*node.column));
    NodeReader reader(Endpoint::parse(node.address), secret_, generation_, collection,
                      std::chrono::seconds(options_.timeout_s));
    try {
      std::vector<Drift> drift = audit.compare(reader, *node.column);
      fmt::print("{}: {}\n", label, drift.empty() ? "equal" : fmt::format("{} documents have drifted", drift.size()));
      list(collection, drift);
      if (options_.repair && !drift.empty()) {
        drift = audit.confirm(reader, request_repair(collection, drift));
        fmt::print("{}: {}\n", label, drift.empty() ? "repaired" : fmt::format("{} are not repaired", drift.size()));
      }
      equal_ &= drift.empty();
    } catch (const NodeUnavailable& error) {
      fmt::print("{}: could not be compared: {}\n", label, error.what());
      equal_ = false;
    }
    std::fflush(stdout);
  }

  static void list(const Collection& collection, std::span<const Drift> drift) {
    for (const Drift& entry : drift.first(std::min(drift.size(), kMostListed))) {
      std::string id;
      JsonWriter(id).string(key_to_id(collection.key, entry.key));
      fmt::print("    {} {}\n", id, entry.what);
    }
    if (drift.size() > kMostListed) fmt::print("    and {} more\n", drift.size() - kMostListed);
  }

  /// Goes through the outbox, so that the repair takes its place in the column's one order. Returns the keys.
  std::vector<Key> request_repair(const Collection& collection, std::span<const Drift> drift) {
    std::vector<Key> keys;
    pg::ArrayText parts;
    for (const Drift& entry : drift) {
      keys.push_back(entry.key);
      for (const std::string& part : key_parts(collection.key, entry.key)) parts.add(part);
      if (keys.size() % kKeysPerRepairRow != 0 && keys.size() < drift.size()) continue;
      primary_.exec("insert into freshet.outbox (tap, keys) values ($1, $2)",
                    {raw(capture::repair_watch_id(collection.name)), std::exchange(parts, {}).str()});
    }
    return keys;
  }

  VerifyOptions options_;
  pg::Connection primary_;
  std::string secret_;
  GenerationId generation_{};
  capture::Definition definition_;
  std::vector<searchdb::Member> nodes_;
  bool equal_ = true;
};

}  // namespace

int verify(const Config& config, const VerifyOptions& options) {
  const bool equal = Verification(config, options).run();
  if (equal) fmt::print("Every live node is equal to the primary.\n");
  return equal ? 0 : 1;
}

}  // namespace freshet::ctl

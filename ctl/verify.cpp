#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/config/cluster_config.h"
#include "common/json/json_writer.h"
#include "ctl/commands.h"
#include "ctl/verify/digests.h"
#include "feeder/capture/audit/comparison.h"
#include "feeder/capture/source/definition.h"
#include "searchdb/generations.h"
#include "searchdb/membership.h"
#include "searchdb/migrations.h"

namespace freshet::ctl {
namespace {

using audit::Drift;

constexpr std::size_t kMostListed = 100;

/// So that a row's text cannot pass for a line of ours or steer the terminal.
std::string json_quoted(std::string_view text) {
  std::string quoted;
  JsonWriter(quoted).string(text);
  return quoted;
}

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
    encrypt_ = read_cluster(config).encrypt;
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
      audit::Comparison comparison(primary_, collection, definition_.sources[i]);
      const Digests digests(comparison.source(), collection, definition_.columns);
      fmt::print("{}: {} documents on the primary\n", collection.name, digests.documents());
      report_unfit(collection, digests);
      for (const searchdb::Member& node : nodes_) check_node(comparison, digests, collection, node);
    }
    return equal_;
  }

  /// For each collection with rows that cannot be indexed, how many.
  const std::vector<std::string>& gaps() const { return gaps_; }

 private:
  void report_unfit(const Collection& collection, const Digests& digests) {
    if (digests.unfit() == 0) return;
    gaps_.push_back(
        fmt::format("{} of {} rows of {}", digests.unfit(), digests.unfit() + digests.documents(), collection.name));
    fmt::print("  {} more cannot be indexed, and are missing from search\n", digests.unfit());
    for (const capture::Document& row : digests.unfit_sample()) {
      fmt::print("    {} is set aside: {}\n", json_quoted(key_to_id(collection.key, row.key)),
                 json_quoted(row.problem));
    }
  }

  void check_node(audit::Comparison& comparison, const Digests& digests, const Collection& collection,
                  const searchdb::Member& node) {
    const std::string label = fmt::format("  node {}, column {}", node.id, raw(*node.column));
    audit::NodeReader reader(Endpoint::parse(node.address), secret_, encrypt_, generation_, collection,
                             {*node.column, definition_.columns}, std::chrono::seconds(options_.timeout_s));
    try {
      std::vector<Drift> drift =
          comparison.confirm(reader, digests.suspects(reader, comparison.commit_barrier(), *node.column));
      const std::string_view sound = digests.unfit() == 0 ? "equal" : "no drift, but without those rows";
      fmt::print("{}: {}\n", label,
                 drift.empty() ? std::string(sound) : fmt::format("{} documents have drifted", drift.size()));
      list(collection, drift);
      if (options_.repair && !drift.empty()) {
        drift = comparison.repair(reader, drift);
        fmt::print("{}: {}\n", label, drift.empty() ? "repaired" : fmt::format("{} are not repaired", drift.size()));
      }
      equal_ &= drift.empty();
    } catch (const audit::NodeUnavailable& error) {
      fmt::print("{}: could not be compared: {}\n", label, error.what());
      equal_ = false;
    }
    std::fflush(stdout);
  }

  static void list(const Collection& collection, std::span<const Drift> drift) {
    for (const Drift& entry : drift.first(std::min(drift.size(), kMostListed))) {
      fmt::print("    {} {}\n", json_quoted(key_to_id(collection.key, entry.key)), entry.what);
    }
    if (drift.size() > kMostListed) fmt::print("    and {} more\n", drift.size() - kMostListed);
  }

  VerifyOptions options_;
  pg::Connection primary_;
  std::string secret_;
  bool encrypt_ = false;
  GenerationId generation_{};
  capture::Definition definition_;
  std::vector<searchdb::Member> nodes_;
  bool equal_ = true;
  std::vector<std::string> gaps_;
};

}  // namespace

int verify(const Config& config, const VerifyOptions& options) {
  Verification verification(config, options);
  const bool equal = verification.run();
  const std::vector<std::string>& gaps = verification.gaps();
  if (!gaps.empty()) {
    fmt::print("Missing from search, since they cannot be indexed: {}.{}\n", fmt::join(gaps, ", "),
               equal ? " No live node has drifted." : "");
  } else if (equal) {
    fmt::print("Every live node is equal to the primary.\n");
  }
  return equal && (gaps.empty() || !options.strict) ? 0 : 1;
}

}  // namespace freshet::ctl

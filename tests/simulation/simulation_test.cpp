#include <cstdlib>
#include <deque>

#include "tests/simulation/feeder.h"
#include "tests/simulation/node.h"
#include "tests/support/catch.h"

namespace freshet::simulation {
namespace {

/// Two feeders and two replicas of each column, under commits and faults.
class Scenario {
 public:
  Scenario(std::uint64_t seed, Safeguards safeguards) : world_(seed, safeguards) {
    world_.cluster.transport = dice_.percent(30) ? Transport::unicast : Transport::multicast;
    world_.cluster.datagram_bytes = dice_.percent(50) ? 1400 : 512 + dice_.below(100);
    world_.cluster.rate_mbps = dice_.percent(20) ? 20 : 1000;
    world_.cluster.repair_mb = 1;
    for (std::uint32_t i = 0; i < 2; ++i) feeders_.emplace_back(world_, databases_, wire::Address{10 + i, 1});
    for (std::uint32_t i = 0; i < 2 * kColumns; ++i) {
      nodes_.emplace_back(world_, databases_, Column{i % kColumns}, wire::Address{20 + i, 1});
    }
  }

  /// Throws `BrokenPromise`.
  void run() {
    world_.weather = {dice_.below(30), dice_.below(10), dice_.below(3), 1us * (1 << dice_.below(14))};
    for (int step = 0; step < 150; ++step) {
      commit_some();
      if (dice_.percent(12)) strike();
      world_.run_for(dice_.up_to(50ms));
    }
    world_.weather = {};
    for (Feeder& feeder : feeders_) feeder.may_crash = false;
    world_.run_for(kLongestFault);
    databases_.commit(Column{0}, 10);
    require(settles(), "the nodes did not catch up after the faults had ended");

    for (Node& node : nodes_) node.log_cut_until = TimePoint::max();
    world_.lose_next_data = true;
    databases_.commit(Column{1}, 10);
    require(settles(), "a lost last datagram was not repaired");
  }

  const std::deque<Feeder>& feeders() const { return feeders_; }
  const std::deque<Node>& nodes() const { return nodes_; }

 private:
  static constexpr std::chrono::milliseconds kLongestFault = 1500ms;

  void commit_some() {
    for (std::uint64_t left = dice_.below(dice_.percent(5) ? 40 : 4); left > 0; --left) {
      const Column column{static_cast<std::uint32_t>(dice_.below(kColumns))};
      databases_.commit(column, dice_.below(dice_.percent(5) ? 6000 : 200));
    }
    if (dice_.below(3000) == 0) databases_.commit(Column{0}, 600'000);  // more than its column's share of the ring
  }

  void strike() {
    Feeder& feeder = feeders_[dice_.below(feeders_.size())];
    Node& node = nodes_[dice_.below(nodes_.size())];
    const TimePoint until = world_.now + dice_.up_to(kLongestFault);
    const auto crash_databases = [&] {
      databases_.down_until = world_.now + dice_.up_to(300ms);
      for (Feeder& each : feeders_) each.restart();
    };
    const std::vector<std::function<void()>> faults = {
        [&] { feeder.restart(); },
        [&] { feeder.frozen_until = until; },
        [&] { feeder.stalled_until = until; },
        [&] { world_.cut_until[{feeder.address(), node.address()}] = until; },
        [&] { world_.cut_until[{node.address(), feeder.address()}] = until; },
        [&] { node.log_cut_until = until; },
        [&] { node.sink_busy_until = until; },
        [&] { node.restart(dice_.percent(70)); },
        [&] { std::ranges::for_each(nodes_, &Node::checkpoint); },
        [&] { databases_.trim(Column{static_cast<std::uint32_t>(dice_.below(kColumns))}); },
        [&] {
          crash_databases();
          if (dice_.percent(50)) databases_.rewind();
        }};
    faults[dice_.below(faults.size())]();
  }

  bool settles() {
    for (int step = 0; step < 100; ++step) {
      world_.run_for(50ms);
      if (std::ranges::all_of(nodes_, &Node::is_current)) return true;
    }
    return false;
  }

  World world_;
  Dice& dice_ = world_.dice;
  Databases databases_{world_};
  std::deque<Feeder> feeders_;
  std::deque<Node> nodes_;
};

std::uint64_t from_environment(const char* name, std::uint64_t fallback) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : fallback;
}

/// What the first failing seed reports.
std::string first_failure(Safeguards safeguards) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    try {
      Scenario(seed, safeguards).run();
    } catch (const BrokenPromise& broken) {
      return broken.what();
    }
  }
  return "nothing";
}

}  // namespace

TEST_CASE("nodes hold the log's updates and only true watermarks, whatever the faults") {
  const std::uint64_t first = from_environment("FRESHET_SEED", 0);
  const std::uint64_t count = from_environment("FRESHET_SEEDS", 300);
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    INFO("replay with FRESHET_SEED=" << seed << " FRESHET_SEEDS=1");
    REQUIRE_NOTHROW(Scenario(seed, {}).run());
  }
}

TEST_CASE("a seed replays exactly") {
  const auto counts = [](std::uint64_t seed) {
    Scenario scenario(seed, {});
    scenario.run();
    std::vector<std::uint64_t> all;
    for (const Feeder& feeder : scenario.feeders())
      all.insert(all.end(), {feeder.status().heartbeats, feeder.status().repairs});
    for (const Node& node : scenario.nodes()) all.insert(all.end(), {node.counts().naks, node.counts().duplicates});
    return all;
  };
  CHECK(counts(1) == counts(1));
  CHECK(counts(1) != counts(2));
}

TEST_CASE("without the fence, a deposed feeder vouches for stale data") {
  CHECK(first_failure({.fence = false}) == "a watermark vouched for a commit that the node lacks");
}

TEST_CASE("without heartbeats, a lost last datagram stays lost") {
  CHECK(first_failure({.heartbeats = false}) == "a lost last datagram was not repaired");
}

TEST_CASE("without the check of epochs, a node splices a rewound log onto what it held") {
  CHECK(first_failure({.epoch_check = false}) == "a node holds what the log never did");
}

}  // namespace freshet::simulation

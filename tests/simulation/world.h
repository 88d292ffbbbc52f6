#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <random>
#include <stdexcept>
#include <string>

#include "common/config/cluster_config.h"
#include "common/runtime/time.h"
#include "common/wire/address.h"
#include "common/wire/datagram.h"

/// Runs the production `Sender` and `Receiver` on a made-up clock, network and search DB. A seed decides everything.
namespace freshet::simulation {

using namespace std::chrono_literals;

inline constexpr GenerationId kGeneration{1};
inline constexpr std::uint32_t kColumns = 2;
inline constexpr std::string_view kSecret = "secret";

class BrokenPromise : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline void require(bool holds, const char* otherwise) {
  if (!holds) throw BrokenPromise(otherwise);
}

/// Safeguards that a test can take away, to show that the simulator then finds fault.
struct Safeguards {
  bool fence = true;
  bool heartbeats = true;
  bool epoch_check = true;
};

/// The standard's distributions differ between libraries, so a seed would not replay elsewhere.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t below(std::uint64_t limit) { return engine_() % limit; }
  bool percent(std::uint64_t chance) { return below(100) < chance; }
  Duration up_to(std::chrono::microseconds limit) { return std::chrono::microseconds(below(limit.count() + 1)); }

 private:
  std::mt19937_64 engine_;
};

/// What all actors share: time, chance, and the network.
struct World {
  using Listener = std::function<void(std::string_view, wire::Address)>;
  struct Weather {
    std::uint64_t loss_percent = 0;
    std::uint64_t duplicate_percent = 0;
    std::uint64_t damage_percent = 0;
    std::chrono::microseconds jitter{};
  };

  World(std::uint64_t seed, Safeguards kept) : dice(seed), safeguards(kept) {}

  void after(Duration delay, std::function<void()> event) { events.emplace(now + delay, std::move(event)); }
  void run_for(Duration duration);
  void send(wire::Address from, wire::Address to, std::string_view bytes);

  Dice dice;
  Safeguards safeguards;
  ClusterConfig cluster{.columns = kColumns};
  TimePoint now{1h};
  std::multimap<TimePoint, std::function<void()>> events;

  Weather weather;
  std::map<wire::Address, Listener> listeners;
  std::multimap<wire::Address, wire::Address> groups;
  std::map<std::pair<wire::Address, wire::Address>, TimePoint> cut_until;  ///< one way
  bool lose_next_data = false;

 private:
  void carry(wire::Address from, wire::Address to, std::string bytes);
};

}  // namespace freshet::simulation

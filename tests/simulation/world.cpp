#include "tests/simulation/world.h"

#include <utility>

namespace freshet::simulation {

void World::run_for(Duration duration) {
  const TimePoint end = now + duration;
  while (!events.empty() && events.begin()->first <= end) {
    const auto event = events.extract(events.begin());
    now = event.key();
    event.mapped()();
  }
  now = end;
}

void World::send(wire::Address from, wire::Address to, std::string_view bytes) {
  if (!safeguards.heartbeats || lose_next_data) {
    const auto body = wire::parse(bytes.substr(0, bytes.size() - wire::kTagBytes)).value().body;
    if ((!safeguards.heartbeats && std::holds_alternative<wire::Heartbeat>(body)) ||
        (std::holds_alternative<wire::Data>(body) && std::exchange(lose_next_data, false))) {
      return;
    }
  }
  if (!wire::is_multicast(to.host)) carry(from, to, std::string(bytes));
  for (auto [member, end] = groups.equal_range(to); member != end; ++member) {
    carry(from, member->second, std::string(bytes));
  }
}

void World::carry(wire::Address from, wire::Address to, std::string bytes) {
  if (now < cut_until[{from, to}] || dice.percent(weather.loss_percent)) return;
  if (dice.percent(weather.damage_percent)) bytes[dice.below(bytes.size())] ^= 1;
  const auto arrive = [this, from, to, bytes = std::move(bytes)] { listeners.at(to)(bytes, from); };
  after(50us + dice.up_to(weather.jitter), arrive);
  // A duplicate may be late enough to outlive its feeder.
  if (dice.percent(weather.duplicate_percent)) after(dice.up_to(dice.percent(10) ? 800ms : 5ms), arrive);
}

}  // namespace freshet::simulation

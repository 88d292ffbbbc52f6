#include "bench/load.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

namespace freshet::bench {

std::string Latencies::json() const {
  std::vector<Duration> sorted = samples_;
  std::ranges::sort(sorted);
  const auto percentile_ms = [&](std::size_t percent) {
    return sorted.empty() ? 0
                          : std::chrono::duration<double, std::milli>(sorted[sorted.size() * percent / 100]).count();
  };
  return fmt::format(R"({{"count": {}, "p50_ms": {:.3f}, "p99_ms": {:.3f}}})", size(), percentile_ms(50),
                     percentile_ms(99));
}

LoadResult run_load(const TargetAddress& where, const Load& load,
                    const std::function<void(Target&, std::uint64_t)>& request) {
  std::vector<std::unique_ptr<Target>> targets(load.connections);
  std::ranges::generate(targets, [&] { return connect(where); });
  const TimePoint start = Clock::now();
  const auto after = [&](double seconds) {
    return start + std::chrono::duration_cast<Duration>(std::chrono::duration<double>(seconds));
  };
  const TimePoint end = after(load.seconds);

  std::atomic<std::uint64_t> next = 0;
  const auto drive = [&](Target* target) {
    Latencies latencies;
    for (std::uint64_t number = next++; number < load.requests && Clock::now() < end; number = next++) {
      const TimePoint due = load.rate > 0 ? after(static_cast<double>(number) / load.rate) : Clock::now();
      if (due >= end) break;
      std::this_thread::sleep_until(due);
      request(*target, number);
      latencies.add(Clock::now() - due);
    }
    return latencies;
  };
  std::vector<std::future<Latencies>> threads;
  threads.reserve(targets.size());
  for (const auto& target : targets) threads.push_back(std::async(std::launch::async, drive, target.get()));

  LoadResult result;
  for (auto& thread : threads) result.latencies.add(thread.get());
  result.seconds = std::chrono::duration<double>(Clock::now() - start).count();
  return result;
}

}  // namespace freshet::bench

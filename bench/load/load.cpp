#include "bench/load/load.h"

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

LoadResult run_connections(const Load& load, const std::function<void(std::size_t, std::uint64_t)>& request) {
  const TimePoint start = Clock::now();
  const auto after = [&](double seconds) {
    return start + std::chrono::duration_cast<Duration>(std::chrono::duration<double>(seconds));
  };
  const TimePoint end = after(load.seconds);
  const auto lacks_samples = [&](std::int64_t taken, TimePoint now) {
    return taken < load.samples &&
           now < after(load.most_seconds * static_cast<double>(taken) / static_cast<double>(load.samples));
  };

  std::atomic<std::uint64_t> next = 0;
  const auto drive = [&](std::size_t connection) {
    Latencies latencies;
    for (std::uint64_t number = next++; number < load.requests; number = next++) {
      const TimePoint now = Clock::now();
      const TimePoint due = load.rate > 0 ? after(static_cast<double>(number) / load.rate) : now;
      if (std::max(due, now) >= end && !lacks_samples(static_cast<std::int64_t>(number), now)) break;
      std::this_thread::sleep_until(due);
      request(connection, number);
      latencies.add(Clock::now() - due);
    }
    return latencies;
  };
  std::vector<std::future<Latencies>> threads;
  while (std::ssize(threads) < load.connections)
    threads.push_back(std::async(std::launch::async, drive, threads.size()));

  LoadResult result;
  for (auto& thread : threads) result.latencies.add(thread.get());
  result.seconds = std::chrono::duration<double>(Clock::now() - start).count();
  return result;
}

}  // namespace freshet::bench

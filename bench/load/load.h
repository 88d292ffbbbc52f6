#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "common/runtime/time.h"

namespace freshet::bench {

/// Times that were measured.
class Latencies {
 public:
  void add(Duration latency) { samples_.push_back(latency); }
  void add(const Latencies& other) { samples_.insert(samples_.end(), other.samples_.begin(), other.samples_.end()); }
  std::size_t size() const { return samples_.size(); }
  /// `{"count": …, "p50_ms": …, "p99_ms": …}`
  std::string json() const;

 private:
  std::vector<Duration> samples_;
};

struct Load {
  std::int64_t connections = 1;
  double rate = 0;  ///< requests a second over all connections; 0: each sends again as soon as it is answered
  double seconds = 10;
  std::uint64_t requests = UINT64_MAX;  ///< ends the run early
  /// After `seconds` the run goes on until it has this many, if its pace brings them within `most_seconds`.
  std::int64_t samples = 0;
  double most_seconds = 0;
};

struct LoadResult {
  /// At a fixed rate, from when each request was due, so that a stall counts against all that it held up.
  Latencies latencies;
  double seconds = 0;

  double per_second() const { return static_cast<double>(latencies.size()) / seconds; }
};

/// Calls `request` with the numbers from 0 up, on a thread for each connection. Rethrows the first failure.
LoadResult run_connections(const Load& load,
                           const std::function<void(std::size_t connection, std::uint64_t number)>& request);

/// The same with a `Client` for each connection, which is made from `address` before the clock starts.
template <class Client>
LoadResult run_load(const auto& address, const Load& load, const std::function<void(Client&, std::uint64_t)>& request) {
  std::deque<Client> clients;
  while (std::ssize(clients) < load.connections) clients.emplace_back(address);
  return run_connections(load,
                         [&](std::size_t connection, std::uint64_t number) { request(clients[connection], number); });
}

}  // namespace freshet::bench

#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "common/config/cluster_config.h"
#include "common/runtime/metrics.h"
#include "common/wire/logged.h"

namespace freshet::publish {

struct PublisherStatus {
  std::uint64_t updates = 0;
  std::uint64_t datagrams = 0;   ///< of new data
  std::uint64_t data_bytes = 0;  ///< in those datagrams
  std::uint64_t heartbeats = 0;
  std::uint64_t naks = 0;
  std::uint64_t repairs = 0;  ///< datagrams sent again
  std::uint64_t gone = 0;     ///< NAKs that were referred to the log
  std::uint64_t foreign = 0;  ///< datagrams that were damaged, of another cluster or of an unknown version
  std::uint64_t send_errors = 0;
  std::uint64_t queued_bytes = 0;  ///< waiting for the pace to allow them
  std::uint64_t secret_id = 0;
  bool encrypt = false;
};

/// Sends what has been logged to the nodes, and repairs their losses, on a socket and a thread of its own. It is silent
/// until the first `publish`: make one before asking for the lease, and `clear` it when that is lost. Thread-safe.
class Publisher {
 public:
  /// `secret` is the search DB's. `metrics` must outlive it. Throws `UsageError` if the interface is not this host's.
  Publisher(const ClusterConfig& cluster, const std::string& secret, Metrics& metrics);
  ~Publisher();

  /// `host:port` of its socket, for the lease.
  std::string address() const;

  /// Call it with the result of every append, in order. It never waits, for the network or for a node: what cannot be
  /// sent before it leaves the repair ring, nodes read from the log.
  void publish(const Logged& logged);

  /// For when the secret is rotated. Repairs stay as they were sealed.
  void rekey(const std::string& secret);

  /// Falls silent about one generation, or about all.
  void retire(GenerationId generation);
  void clear();

  PublisherStatus status() const;

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace freshet::publish

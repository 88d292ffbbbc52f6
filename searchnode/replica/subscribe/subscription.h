#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "common/config/cluster_config.h"
#include "common/runtime/metrics.h"
#include "searchnode/replica/subscribe/sink.h"

namespace freshet::replica {

struct SubscriptionOptions {
  ClusterConfig cluster;
  std::string searchdb_url;
  std::string secret;  ///< the search DB's
  GenerationId generation{};
  Column column{};
  std::optional<Sequence> resume_at;  ///< a checkpoint's next sequence; without one, the search DB is loaded
  std::optional<Epoch> resume_epoch;  ///< its `Sink::enter`, which reveals a search DB that has since lost appends
};

struct SubscriptionStatus {
  enum class Source {
    loading,    ///< base and tail
    datagrams,  ///< the normal state
    log,        ///< catching up, or hearing nothing
    none,       ///< neither a feeder nor the search DB can be reached
  };

  Source source = Source::loading;
  std::string reason;      ///< for an operator, unless the source is `datagrams`
  bool caught_up = false;  ///< since it started or last loaded, it has once had all that was known to exist
  Sequence next{};         ///< the first that the sink lacks
  Sequence head{};         ///< the first that is not known to exist
  Epoch epoch{};
  std::uint64_t datagrams = 0;
  std::uint64_t duplicates = 0;
  std::uint64_t foreign = 0;  ///< damaged, of another cluster or of an unknown version
  std::uint64_t naks = 0;
  std::uint64_t repairs = 0;      ///< datagrams sent again that filled a gap
  std::uint64_t log_updates = 0;  ///< read from the log, loads aside
  std::uint64_t loads = 0;
};

std::string_view name_of(SubscriptionStatus::Source source);

/// Keeps a sink up to date with one column of one generation, from datagrams where it can and from the search DB where
/// it must. It outlasts any outage. It runs threads of its own, which the destructor joins; the sink and `metrics` must
/// outlive it.
class Subscription {
 public:
  /// Does not wait for the search DB. Throws `UsageError` if the interface is not this host's.
  Subscription(SubscriptionOptions options, Sink& sink, Metrics& metrics);
  ~Subscription();

  /// For when the secret is rotated. Thread-safe.
  void rekey(std::string secret);
  /// Thread-safe. It never waits for the sink, which may call it.
  SubscriptionStatus status() const;

 private:
  class Loops;
  std::unique_ptr<Loops> loops_;
};

}  // namespace freshet::replica

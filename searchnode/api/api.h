#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "searchnode/api/busy_gauge.h"
#include "searchnode/api/call.h"
#include "searchnode/api/keyring.h"
#include "searchnode/api/node_settings.h"
#include "searchnode/api/status.h"
#include "searchnode/live/live_hub.h"

namespace freshet::api {

/// A node's HTTP interface: it finds a request's route, admits the caller, and hands the work on.
class Api {
 public:
  /// All of them outlive the API.
  struct Parts {
    const NodeSettings& settings;
    const Keyring& keyring;
    const cluster::Supervisor& supervisor;
    std::span<const std::unique_ptr<cluster::Reactor>> reactors;  ///< by the index of their loop
    live::LiveHub& live;
    RequestMetrics& request_metrics;
    Metrics& metrics;
    std::function<NodeStats()> stats;
    freshet::analytics::Analytics* analytics = nullptr;  ///< may be null
  };

  explicit Api(Parts parts) : parts_(std::move(parts)), gauges_(parts_.reactors.size()) {}

  /// Called on the exchange's loop.
  void handle(const std::shared_ptr<http::Exchange>& exchange);
  /// Searches that are begun and not answered, those of peers included.
  std::size_t pending() const { return plain_ + strict_; }

 private:
  using Segments = std::array<std::string, 2>;

  class Admission;

  void serve_unrouted(const Call& call) const;
  bool admit(Call& call) const;
  bool admit_peer(Call& call) const;
  void dispatch(Call call, Segments segments);
  bool has_room(const Call& call);
  void follow(Call call, const std::string& collection);
  void search(Call call, Segments segments);
  void serve_peer(const Call& call);
  void serve_column(const Call& call, const cluster::Topology& topology);
  cluster::Reactor& reactor_of(const Call& call) const { return *parts_.reactors[call.exchange->loop().index()]; }

  Parts parts_;
  std::vector<BusyGauge> gauges_;  ///< each is its loop's alone
  // Pending searches. Strict ones demand freshness, and may wait for it: they must not crowd out the others.
  std::atomic<std::size_t> plain_ = 0;
  std::atomic<std::size_t> strict_ = 0;
};

}  // namespace freshet::api

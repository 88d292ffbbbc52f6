#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "common/runtime/metrics.h"
#include "common/runtime/time.h"
#include "searchnode/api/routes.h"

namespace freshet::api {

/// Counts a node's requests, for `/metrics` and `/v1/status`. Thread-safe.
class RequestMetrics {
 public:
  explicit RequestMetrics(Metrics& metrics);

  /// `route` is null for a path that no route has.
  void record(const Route* route, int status, Duration took);

  /// Those of clients: neither peers' nor operators'.
  std::uint64_t searches() const { return searches_.load(std::memory_order_relaxed); }
  std::uint64_t errors() const { return errors_.load(std::memory_order_relaxed); }

 private:
  struct Series {
    prometheus::Counter* succeeded = nullptr;
    prometheus::Histogram* seconds = nullptr;
  };

  prometheus::Counter& requests(std::string_view route, int status);

  Metrics& metrics_;
  std::vector<Series> series_;  ///< by `RouteId`
  std::atomic<std::uint64_t> searches_ = 0;
  std::atomic<std::uint64_t> errors_ = 0;
};

}  // namespace freshet::api

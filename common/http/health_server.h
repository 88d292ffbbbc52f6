#pragma once

#include "common/http/server.h"

namespace freshet {
class Metrics;
}

namespace freshet::http {

inline constexpr std::string_view kMetricsType = "text/plain; version=0.0.4; charset=utf-8";

/// Serves `/healthz` and `/metrics` on a thread of its own, for as long as it lives.
class HealthServer {
 public:
  /// Throws `UsageError` if it cannot listen.
  HealthServer(const Endpoint& listen, const Metrics& metrics);
  ~HealthServer();

  const Endpoint& endpoint() const { return server_->endpoint(); }

 private:
  Loop loop_;
  std::unique_ptr<Server> server_;
};

}  // namespace freshet::http

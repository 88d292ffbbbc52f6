#include "common/http/health_server.h"

#include <array>

#include "common/runtime/metrics.h"

namespace freshet::http {

HealthServer::HealthServer(const Endpoint& listen, const Metrics& metrics) {
  const auto handler = [&metrics](const std::shared_ptr<Exchange>& exchange) {
    const std::string_view path = exchange->request().path();
    if (path == "/healthz") {
      exchange->respond({.body = R"({"status":"ok"})"});
    } else if (path == "/metrics") {
      exchange->respond({.content_type = kMetricsType, .body = metrics.render()});
    } else {
      exchange->respond(problem(Problem::unknown_route, "only /healthz and /metrics are served here"));
    }
  };
  server_ = std::make_unique<Server>(listen, std::array{&loop_}, ServerLimits{.connections = 64}, handler);
  server_->start();
}

HealthServer::~HealthServer() {
  loop_.stop();
}

}  // namespace freshet::http

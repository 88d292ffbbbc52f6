#pragma once

#include <string>
#include <thread>

#include "common/config/alert_config.h"
#include "worker/runtime/context.h"

namespace freshet::alerts {

/// Stands by for an alert, and runs it whenever no other worker does, on a thread of its own until the context stops
/// it.
class AlertRunner {
 public:
  AlertRunner(AlertConfig alert, const worker::Context& context, std::string searchdb_url);

 private:
  void serve(pg::Connection& primary);

  const AlertConfig alert_;
  const worker::Context context_;
  const std::string searchdb_url_;
  std::jthread thread_;
};

}  // namespace freshet::alerts

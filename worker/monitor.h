#pragma once

#include <mutex>
#include <string>
#include <thread>

#include "worker/runtime/context.h"

namespace freshet::worker {

/// A worker's housekeeping, until the context stops it. It reads the state of all consumers and jobs into the metrics,
/// announces it in the search DB, where the nodes' consoles find it, and vacuums the queue. Each has a thread, so that
/// neither a long vacuum nor a search DB that is down holds up the others.
class Monitor {
 public:
  Monitor(const Context& context, std::string searchdb_url, std::string address);

 private:
  void observe(pg::Connection& primary);
  void vacuum(pg::Connection& primary) const;
  void announce();

  const Context context_;
  const std::string searchdb_url_;
  const std::string address_;

  std::mutex mutex_;  ///< guards the status
  std::string status_ = R"({"consumers":[],"jobs":[]})";

  std::jthread observer_;
  std::jthread vacuumer_;
  std::jthread announcer_;
};

}  // namespace freshet::worker

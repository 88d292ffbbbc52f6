#pragma once

#include <mutex>
#include <string>
#include <thread>

#include "worker/events/triggers/repair.h"
#include "worker/runtime/context.h"

namespace freshet::worker {

/// A worker's housekeeping, until the context stops it. It reads the state of all consumers and jobs into the metrics,
/// announces it in the search DB, where the nodes' consoles find it, vacuums the queue and mends the triggers
/// of events. It has three threads, so that neither a long vacuum nor a search DB that is down holds up the others.
class Housekeeper {
 public:
  Housekeeper(const Context& context, std::string searchdb_url, std::string address);

 private:
  /// Arrays, as JSON.
  struct Observed {
    std::string consumers = "[]";
    std::string jobs = "[]";
    std::string dead_letters = "[]";
    std::string alerts = "[]";
  };

  std::string status();
  void observe(pg::Connection& primary);
  void maintain(pg::Connection& primary);
  void announce();

  const Context context_;
  const std::string searchdb_url_;
  const std::string address_;

  events::TriggerRepair repair_;  ///< the maintainer's

  std::mutex mutex_;  ///< guards the next
  Observed observed_;

  std::jthread observer_;
  std::jthread maintainer_;
  std::jthread announcer_;
};

}  // namespace freshet::worker

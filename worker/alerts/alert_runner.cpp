#include "worker/alerts/alert_runner.h"

#include "common/runtime/stop.h"
#include "worker/alerts/alert_schema.h"
#include "worker/alerts/follower.h"

namespace freshet::alerts {

AlertRunner::AlertRunner(AlertConfig alert, const worker::Context& context, std::string searchdb_url)
    : alert_(std::move(alert)), context_(context), searchdb_url_(std::move(searchdb_url)), thread_([this] {
        worker::keep_connected(context_, "alert " + alert_.name, [this](pg::Connection& primary) { serve(primary); });
      }) {}

void AlertRunner::serve(pg::Connection& primary) {
  require_schema(primary);
  // First, so that a worker that cannot reach the search DB leaves the alert to one that can.
  pg::Connection search(searchdb_url_, {"freshet alert " + alert_.name, context_.stop, std::chrono::seconds(30)});
  AlertStore store(primary, alert_.name);
  do {
    if (const std::optional<AlertStore::Acquired> acquired = store.acquire()) {
      return Follower(alert_, context_, store, search).run(*acquired);
    }
  } while (sleep_for(context_.stop, std::chrono::milliseconds(250)));
}

}  // namespace freshet::alerts

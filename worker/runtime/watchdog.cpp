#include "worker/runtime/watchdog.h"

#include <libpq-fe.h>

#include <array>

#include "common/runtime/stop.h"

namespace freshet::worker {

Watchdog::Watchdog(pg::Connection& connection, TimePoint deadline, const std::stop_token& interrupt)
    : thread_([cancel = std::shared_ptr<PGcancel>(PQgetCancel(connection.native()), PQfreeCancel), deadline,
               interrupt](const std::stop_token& done) {
        while (sleep_for(done, std::chrono::milliseconds(100))) {
          if (Clock::now() >= deadline || interrupt.stop_requested()) {
            std::array<char, 256> ignored{};
            PQcancel(cancel.get(), ignored.data(), ignored.size());
          }
        }
      }) {}

}  // namespace freshet::worker

#pragma once

#include <stop_token>
#include <thread>

#include "common/pg/connection.h"

namespace freshet::worker {

/// While it lives, and from the deadline or the interrupt on, cancels whatever statement the connection runs. Unlike
/// `statement_timeout`, this bounds many statements together; unlike a closed connection, it leaves the session to
/// record what happened.
class Watchdog {
 public:
  Watchdog(pg::Connection& connection, TimePoint deadline, const std::stop_token& interrupt);

 private:
  std::jthread thread_;
};

}  // namespace freshet::worker

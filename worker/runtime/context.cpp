#include "worker/runtime/context.h"

#include <algorithm>

#include "common/runtime/log.h"
#include "common/runtime/stop.h"
#include "worker/runtime/report.h"
#include "worker/runtime/statement.h"

namespace freshet::worker {

using namespace std::chrono_literals;

pg::Connection connect(const std::string& url, const std::string& purpose, const std::stop_token& abort) {
  pg::Connection connection(url, {.application = "freshet " + purpose, .stop = abort, .timeout = 60s});
  connection.require_direct("a worker");
  set_if_known(connection, "transaction_timeout", {});  // each piece of work has a timeout of its own
  set_if_known(connection, "client_connection_check_interval", 500ms);
  // Workers take turns on rows and locks, and each must see what the one before it committed.
  connection.exec("set default_transaction_isolation = 'read committed'");
  return connection;
}

void keep_connected(const Context& context, const std::string& purpose,
                    const std::function<void(pg::Connection&)>& serve) {
  constexpr Duration kShortest = 50ms;
  constexpr Duration kLongest = 1s;
  FailureLog failures(purpose);
  Duration pause = kShortest;
  while (!context.stop.stop_requested()) {
    const TimePoint start = Clock::now();
    try {
      pg::Connection primary = connect(context.primary_url, purpose, context.abort);
      context.shared.problems.retrying(purpose, kLongest * 2);
      serve(primary);
    } catch (const std::exception& error) {
      if (context.stop.stop_requested()) {
        return;
      }
      failures.report(error);
      context.shared.problems.set(purpose, printable(error.what()));
      pause = Clock::now() - start > kLongest ? kShortest : std::min(pause * 2, kLongest);
      sleep_for(context.stop, pause);
    }
  }
}

void FailureLog::report(const std::exception& error) {
  if (error.what() != last_ || Clock::now() >= quiet_until_) {
    last_ = error.what();
    quiet_until_ = Clock::now() + 1min;
    log::warn("{}: {} (will try again)", subject_, printable(last_));
  }
}

}  // namespace freshet::worker

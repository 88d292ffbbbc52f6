#include "feeder/capture/slow_calls.h"

#include <fmt/core.h>
#include <libpq-fe.h>

#include <algorithm>
#include <utility>

#include "common/runtime/log.h"
#include "feeder/capture/waits_for.sql.h"

namespace freshet::capture {
namespace {

constexpr Duration kSlowCall = std::chrono::seconds(2);
constexpr Duration kSameCall = std::chrono::milliseconds(500);

}  // namespace

pg::ConnectOptions SlowCalls::options_for(std::string name, std::string url) {
  return {"freshet-feeder", stop_, timeout_,
          [this, name = std::move(name), url = std::move(url)](const pg::Connection& connection, Duration silent) {
            if (silent >= std::min(kSlowCall, timeout_ / 2)) on_silence(name, url, connection, silent);
          }};
}

void SlowCalls::on_silence(const std::string& name, const std::string& url, const pg::Connection& connection,
                           Duration silent) {
  const std::string problem = fmt::format("{} has not answered a call for {} s", name,
                                          std::chrono::round<std::chrono::seconds>(silent).count());
  if (silent < silent_ || Clock::now() - seen_at_ > kSameCall) {
    log::warn("{}", problem);
    diagnosis_ = {};
    cause_.clear();
    diagnosis_ = std::jthread([this, url, backend = PQbackendPID(connection.native())](const std::stop_token& stop) {
      diagnose(url, backend, stop);
    });
  }
  silent_ = silent;
  seen_at_ = Clock::now();
  const std::string why = cause();
  reporter_.held_up(why.empty() ? problem : fmt::format("{}: {}", problem, why));
}

void SlowCalls::diagnose(const std::string& url, int backend, const std::stop_token& stop) {
  std::string found;
  try {
    pg::Connection connection(url, {"freshet-feeder diagnosis", stop, kSlowCall});
    const pg::Result waits = connection.exec(embedded::feeder_capture_waits_for_sql, {backend});
    found = waits.empty() ? "its backend is gone" : waits[0].text(0);
  } catch (const std::runtime_error& error) {
    if (stop.stop_requested()) return;
    found = fmt::format("a new connection fails too: {}", error.what());
  }
  log::warn("the cause: {}", found);
  const std::scoped_lock lock(mutex_);
  cause_ = std::move(found);
}

std::string SlowCalls::cause() {
  const std::scoped_lock lock(mutex_);
  return cause_;
}

std::string SlowCalls::cause_of_timeout() {
  return std::exchange(silent_, Duration::zero()) >= timeout_ ? cause() : "";
}

}  // namespace freshet::capture

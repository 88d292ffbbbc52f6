#include "worker/runtime/deadlock_guard.h"

#include <libpq-fe.h>

#include <optional>

#include "common/runtime/stop.h"
#include "worker/runtime/context.h"
#include "worker/runtime/in_deadlock.sql.h"

namespace freshet::worker {
namespace {

constexpr Duration kPatrolInterval = std::chrono::milliseconds(50);
constexpr Duration kIdleConnectionLife = std::chrono::seconds(10);

}  // namespace

DeadlockGuard::Scope::Scope(DeadlockGuard& guard, const pg::Connection& connection)
    : guard_(guard), backend_(std::make_shared<Backend>()) {
  backend_->pid = PQbackendPID(connection.native());
  const std::lock_guard lock(guard_.mutex_);
  guard_.backends_.push_front(backend_);
}

DeadlockGuard::Scope::~Scope() {
  const std::lock_guard lock(guard_.mutex_);
  guard_.backends_.remove(backend_);
}

bool DeadlockGuard::Scope::gave_way(const std::exception& error) const {
  const auto* refusal = dynamic_cast<const pg::Error*>(&error);
  return refusal != nullptr &&
         (refusal->sqlstate() == "40P01" || (refusal->sqlstate() == "57014" && backend_->cancelled));
}

DeadlockGuard::DeadlockGuard(std::string primary_url)
    : primary_url_(std::move(primary_url)), thread_([this](const std::stop_token& stop) { patrol(stop); }) {}

void DeadlockGuard::patrol(const std::stop_token& stop) {
  FailureLog failures("looking for deadlocks");
  std::optional<pg::Connection> primary;
  TimePoint last_needed;
  const auto in_deadlock = [&](int pid, bool cancel) {
    if (!primary) {
      primary.emplace(connect(primary_url_, "deadlock guard", stop));
    }
    last_needed = Clock::now();
    return !primary->exec_prepared(embedded::worker_runtime_in_deadlock_sql, {pid, cancel}).empty();
  };
  while (sleep_for(stop, kPatrolInterval)) {
    try {
      for (const std::shared_ptr<Backend>& backend : long_at_work()) {
        if (in_deadlock(backend->pid, false)) {
          backend->cancelled = true;
          in_deadlock(backend->pid, true);
          break;  // another of ours in the same deadlock can go on
        }
      }
      if (Clock::now() - last_needed > kIdleConnectionLife) {
        primary.reset();
      }
    } catch (const std::runtime_error& error) {
      primary.reset();
      if (!stop.stop_requested()) {
        failures.report(error);
      }
      sleep_for(stop, kPatrolInterval * 4);
    }
  }
}

std::list<std::shared_ptr<DeadlockGuard::Backend>> DeadlockGuard::long_at_work() {
  const std::lock_guard lock(mutex_);
  std::list<std::shared_ptr<Backend>> backends = backends_;
  backends.remove_if([now = Clock::now()](const auto& backend) { return now - backend->since < kPatrolInterval; });
  return backends;
}

}  // namespace freshet::worker

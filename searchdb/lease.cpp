#include "searchdb/lease.h"

#include "common/runtime/crypto.h"
#include "common/runtime/log.h"
#include "common/runtime/stop.h"
#include "searchdb/sql/acquire_lease.sql.h"
#include "searchdb/sql/evict_lease_holder.sql.h"
#include "searchdb/sql/renew_lease.sql.h"

namespace freshet::searchdb {
namespace {

constexpr std::string_view kLockNotAvailable = "55P03";
constexpr int kRenewalsPerLease = 5;

/// The new epoch, unless the lease is held or locked.
std::optional<Epoch> take_over(pg::Connection& connection, const LeaseRequest& request, std::uint64_t token) {
  const std::vector<pg::Query> queries = {
      {"select set_config('lock_timeout', '200ms', true), "
       "case current_setting('synchronous_commit') when 'off' then set_config('synchronous_commit', 'on', true) end"},
      {embedded::searchdb_sql_acquire_lease_sql,
       {token, request.holder, request.repair_address, request.duration.count()}}};
  try {
    const std::vector<pg::Result> results = connection.pipeline(queries);
    if (!results[1].empty()) {
      return static_cast<Epoch>(results[1][0].integer(0));
    }
  } catch (const pg::Error& error) {
    if (error.sqlstate() != kLockNotAvailable) {
      throw;
    }
    if (!connection.exec(embedded::searchdb_sql_evict_lease_holder_sql).empty()) {
      log::warn("ended the session of a feeder that let its lease expire while it had it locked");
    }
  }
  return std::nullopt;
}

}  // namespace

std::unique_ptr<Lease> Lease::try_acquire(pg::Connection& connection, const LeaseRequest& request) {
  const std::uint64_t token = random_u64() >> 1;
  const std::optional<Epoch> epoch = take_over(connection, request, token);
  return std::unique_ptr<Lease>(epoch ? new Lease(request, *epoch, token) : nullptr);
}

Lease::Lease(LeaseRequest request, Epoch epoch, std::uint64_t token)
    : request_(std::move(request)),
      epoch_(epoch),
      token_(token),
      keeper_([this](const std::stop_token& stop) { keep(stop); }) {}

Lease::~Lease() = default;

void Lease::keep(const std::stop_token& stop) {
  // Without the stop token, since the connection has one more job after a stop. Its timeout bounds the wait.
  std::optional<pg::Connection> connection;
  const auto extend = [&](std::chrono::milliseconds duration) {
    try {
      if (!connection) {
        connection.emplace(request_.url,
                           pg::ConnectOptions{.application = "freshet lease", .timeout = request_.duration});
      }
      lost_ = connection->exec(embedded::searchdb_sql_renew_lease_sql, {raw(epoch_), token_, duration.count()}).empty();
    } catch (const std::exception& error) {
      log::debug("cannot renew the lease: {}", error.what());
      connection.reset();
    }
  };
  do {
    extend(request_.duration);
  } while (!lost_ && sleep_for(stop, request_.duration / kRenewalsPerLease));
  if (connection && !lost_) {
    extend({});
  }
}

LeaseState read_lease(pg::Connection& connection) {
  const pg::Result rows =
      connection.exec("select epoch, holder, repair_address, expires_at > clock_timestamp() from freshet_search.lease");
  if (rows.empty()) {
    return {};
  }
  return {static_cast<Epoch>(rows[0].integer(0)), rows[0].text(1), rows[0].text(2), rows[0].boolean(3)};
}

}  // namespace freshet::searchdb

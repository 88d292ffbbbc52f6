#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>

#include "common/pg/connection.h"
#include "common/wire/logged.h"

namespace freshet::searchdb {

/// Another feeder has taken the lease. Forget all that was learnt in this epoch, and stand by.
class Deposed : public std::runtime_error {
 public:
  Deposed() : std::runtime_error("another feeder has taken the lease") {}
};

struct LeaseRequest {
  std::string url;             ///< of the search DB, for the connection that renews the lease
  std::string holder;          ///< for people: the feeder's member id
  std::string repair_address;  ///< `Publisher::address()`
  std::chrono::milliseconds duration{1200};
};

/// How often a standby should call `Lease::try_acquire`.
inline constexpr std::chrono::milliseconds kStandbyInterval{100};

/// The right to append, for one epoch. A thread of its own renews it, so that a long query on the primary does not lose
/// it; a feeder that cannot work must therefore destroy it, which hands it over at once. Safety never rests on time:
/// every append checks the epoch. Thread-safe.
class Lease {
 public:
  /// Null while another holds it. Ends the sessions of an expired holder that still has the row locked.
  static std::unique_ptr<Lease> try_acquire(pg::Connection& connection, const LeaseRequest& request);
  ~Lease();

  Epoch epoch() const { return epoch_; }
  /// A renewal has found another holder.
  bool lost() const { return lost_; }

 private:
  friend class LogWriter;

  Lease(LeaseRequest request, Epoch epoch, std::uint64_t token);
  void keep(const std::stop_token& stop);
  Stamp next_stamp() { return {epoch_, ++serial_}; }

  LeaseRequest request_;
  Epoch epoch_;
  std::uint64_t token_;  ///< random: a restored search DB hands out old epochs again
  std::atomic<std::uint64_t> serial_ = 0;
  std::atomic<bool> lost_ = false;
  std::jthread keeper_;
};

struct LeaseState {
  Epoch epoch{};
  std::string holder;
  std::string repair_address;
  bool held = false;  ///< not expired
};

LeaseState read_lease(pg::Connection& connection);

}  // namespace freshet::searchdb

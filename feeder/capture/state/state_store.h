#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/pg/connection.h"
#include "common/schema/key.h"
#include "feeder/capture/catalogue/fingerprint.h"

namespace freshet::capture {

struct ScanState {
  bool scanning = true;
  std::optional<Key> after;  ///< the last key that it has read
  std::int64_t rows = 0;
  bool sweep = false;      ///< the log may hold documents that have vanished unnoticed
  bool again = false;      ///< another was asked for after this one began
  WallTime fresh_until{};  ///< what can be vouched for meanwhile

  bool operator==(const ScanState&) const = default;
};

/// What the next feeder must know of one collection in one generation.
struct FeedState {
  std::optional<Fingerprint> fingerprint;
  ScanState scan;

  bool operator==(const FeedState&) const = default;
};

/// The feeder's state in the primary. Making one fences the writes of every earlier one. Calls throw
/// `std::runtime_error` once it has been fenced in turn. The connection must outlive it. Not thread-safe.
class StateStore {
 public:
  /// `shares_wal`: a commit in the search DB makes all earlier ones of the primary durable too.
  StateStore(pg::Connection& connection, std::uint64_t cluster, bool shares_wal);

  /// Whether a log with this progress counter continues the primary's history. If not, one of them was restored.
  bool continues(GenerationId generation, std::int64_t progress);
  /// Moves the counters past a log that does not, so that it never will by chance.
  void leave_behind(std::int64_t progress);

  /// The number of the newest append.
  std::int64_t progress() const { return begun_; }
  /// Something that the next append writes to the primary. A replica that shows it has all that was read before.
  struct Marker {
    std::int64_t term = 0;
    std::int64_t progress = 0;
  };
  Marker next_marker() const { return {term_, begun_ + 1}; }
  /// For the end of the transaction that has read documents back: makes what it read durable, and with `advance` takes
  /// the next number. Hand its result to `began`.
  pg::Query begin_query(bool advance) const;
  void began(const pg::Result& result, bool advance);
  /// Records that every log has the newest append. Call it before deleting outbox rows.
  void confirm();

  std::optional<FeedState> load(GenerationId generation, const std::string& collection);
  void save(GenerationId generation, const std::string& collection, const FeedState& state);
  /// Deletes the states and set-aside rows of all other generations.
  void keep_only(const std::vector<GenerationId>& generations);

 private:
  pg::Connection& connection_;
  bool shares_wal_;
  std::string begin_sql_;
  std::int64_t term_;
  std::int64_t begun_ = 0;
  std::int64_t confirmed_ = 0;
};

/// Throws `pg::Error` if the replica does not show the marker within some seconds.
void await_replay(pg::Connection& replica, StateStore::Marker marker, const std::stop_token& stop);

}  // namespace freshet::capture

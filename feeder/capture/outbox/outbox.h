#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "common/pg/connection.h"
#include "common/schema/watermark.h"
#include "feeder/capture/outbox/triggers.h"

namespace freshet::capture {

/// The end of a poll: every outbox row that the snapshot sees has been handed out.
struct Position {
  std::uint64_t poll = 0;  ///< orders the positions of one `Outbox`
  Snapshot snapshot;
  WallTime as_of{};
  std::vector<Sync> syncs = {};  ///< that were heard before it began
};

/// The keys that one statement changed, or some of them.
struct OutboxEntry {
  WatchId watch{};
  bool rescan = false;                                 ///< the trigger could not name them
  std::vector<std::optional<std::string_view>> parts;  ///< key after key, each with a part for each of its columns
};

/// A direct connection to the primary, set up for an `Outbox` and a `StateStore`.
pg::Connection connect_for_polling(const std::string& url, const pg::ConnectOptions& options);

/// Hands out each committed outbox row once, whatever order transactions commit in: a poll reads what its snapshot
/// sees and the previous poll's did not. It starts from the whole outbox, and must not outlive its connection, since a
/// primary that has crashed reuses transaction ids. Not thread-safe.
class Outbox {
 public:
  explicit Outbox(pg::Connection& connection);

  /// The next page of the current poll, or the first of a new one. The notes are valid until the next call. `syncs` are
  /// for the position of a new one.
  std::vector<OutboxEntry> poll(std::vector<Sync> syncs = {});
  /// Whether the last page ended its poll.
  bool caught_up() const { return !pinned_; }
  /// Where the last complete poll ended.
  const Position& position() const { return position_; }

  /// Whether rows have been handed out that are not deleted yet.
  bool has_rows_to_purge() const { return last_poll_with_rows_ > purged_.poll; }
  /// Deletes what was handed out up to `done`, an earlier `position()`.
  void purge(const Position& done);

 private:
  /// Completes a poll without reading the outbox, if no transaction has ended since the last.
  bool skip_if_nothing_ended();

  pg::Connection& connection_;
  Position position_;
  Position purged_;
  std::uint64_t last_poll_with_rows_ = 0;

  std::optional<Position> pinned_;  ///< of a poll that has further pages
  std::int64_t last_xid_ = 0;
  std::int64_t last_position_ = 0;
  pg::Result page_;
};

}  // namespace freshet::capture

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
  std::uint64_t appends = 0;     ///< once it is vouched for: how many had been made
};

/// The keys that one statement changed, or some of them.
struct OutboxEntry {
  WatchId watch{};
  Xid xid{};
  bool rescan = false;                                 ///< the trigger could not name them
  std::vector<std::optional<std::string_view>> parts;  ///< key after key, each with a part for each of its columns
  /// If set it has no keys: the transaction is large, and its rows of this watch after that position were left unread.
  std::optional<std::int64_t> rest_after = {};
};

/// The rows of one watch that a large transaction has left to be read.
struct OutboxRest {
  Xid xid{};
  WatchId watch{};
  std::int64_t after = 0;
  std::int64_t page_rows = 8;
};

/// A direct connection to the primary, set up for an `Outbox` and a `StateStore`.
pg::Connection connect_for_polling(const std::string& url, const pg::ConnectOptions& options);

/// Hands out each committed outbox row once, whatever order transactions commit in: a poll reads what its snapshot
/// sees and the previous poll's did not. It hands out only the first keys of a large transaction, and says where the
/// rest is. It starts from the whole outbox, and must not outlive its connection, since a primary that has crashed
/// reuses transaction ids. Not thread-safe.
class Outbox {
 public:
  explicit Outbox(pg::Connection& connection);

  /// The next page of the current poll, or the first of a new one. The notes are valid until the next call. `syncs` are
  /// for the position of a new one.
  std::vector<OutboxEntry> poll(std::vector<Sync> syncs = {});
  /// The next page, which is empty at the end. The entries are valid until the next call. They must not be purged yet.
  std::vector<OutboxEntry> read_rest(OutboxRest& rest);
  /// Whether the last page ended its poll.
  bool caught_up() const { return !pinned_; }
  /// Whether keys that have no UTF-8 form come escaped.
  bool escapes_keys() const { return escapes_keys_; }
  /// Where the last complete poll ended.
  const Position& position() const { return position_; }

  /// Whether rows have been handed out that are not deleted yet.
  bool has_rows_to_purge() const { return last_poll_with_rows_ > purged_.poll; }
  /// Deletes a page of what was handed out up to `done`, an earlier `position()`. Returns whether that was all.
  bool purge(const Position& done);

 private:
  /// Completes a poll without reading the outbox, if no transaction has ended since the last.
  bool skip_if_nothing_ended();
  void pass_over_rest(std::vector<OutboxEntry>& entries);

  /// A row's place in the order of the outbox.
  struct Place {
    std::int64_t xid = 0;
    std::int64_t position = 0;
  };

  pg::Connection& connection_;
  bool escapes_keys_;
  std::string poll_sql_;
  std::string rest_sql_;
  Position position_;
  Position purged_;
  std::uint64_t last_poll_with_rows_ = 0;

  std::optional<Position> pinned_;  ///< of a poll that has further pages
  Place polled_;
  std::size_t transaction_parts_ = 0;  ///< handed out so far, of the transaction at `polled_`
  std::optional<Position> purging_;    ///< of a purge that has further pages
  Place purged_to_;
  pg::Result page_;
  pg::Result rest_page_;
};

}  // namespace freshet::capture

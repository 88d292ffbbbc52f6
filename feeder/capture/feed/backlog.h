#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "common/config/collection_config.h"
#include "common/schema/key.h"
#include "feeder/capture/outbox/outbox.h"

namespace freshet::capture {

/// Keys of a watched table that its `affects` has yet to turn into document keys.
struct KeyExpansion {
  /// Those of one outbox entry.
  struct Piece {
    Xid xid{};
    std::vector<std::string> arrays;  ///< one for each of the watch's key columns
  };

  const Watch* watch = nullptr;
  std::vector<Piece> pieces = {};
  std::size_t keys = 0;
  std::optional<Key> after = {};  ///< the last document key that it has given

  /// The parameters of `affects`.
  std::vector<pg::Param> arrays() const;
  std::vector<Xid> xids() const;
};

/// What is to be read.
struct Changes {
  std::vector<Key> keys = {};
  std::vector<KeyExpansion> expansions = {};

  /// A key with a null part, or one that does not fit `types`, names no document.
  void add_keys(KeyTypes types, const OutboxEntry& entry);
  void add_expansion(const Watch& watch, const OutboxEntry& entry);
  void add(Changes more);
  bool empty() const { return keys.empty() && expansions.empty(); }
};

/// Work that no watermark waits for: it is large, or its collection is slow or cannot be read at present.
struct Deferred {
  Position since;  ///< before the outbox rows that asked for it, which are kept until it is done
  /// The transactions whose work it is. Empty if it may be that of any since then.
  std::optional<std::vector<Xid>> xids = {};
  Changes changes = {};
  std::optional<OutboxRest> rest = {};
  std::string signature = {};                 ///< if any, equal for tasks that read the same documents
  std::size_t turns = 0;                      ///< how many chunks of it have been begun
  std::uint64_t last_joined = since.appends;  ///< the same count for the latest change that it took in
  Duration slowest_read = {};
  TimePoint added = Clock::now();

  bool is_done() const { return changes.empty() && !rest; }
};

/// What one collection has yet to read: the urgent, which the next watermark waits for, and the deferred. Holds no
/// connection. Not thread-safe.
class Backlog {
 public:
  void add(Xid xid, Changes changes);
  bool has_urgent() const { return !urgent_.empty(); }
  std::size_t urgent_keys() const { return urgent_.keys.size(); }
  /// The latest transaction that has asked for each urgent key, by the key's hash.
  std::unordered_map<std::size_t, Xid> last_writers() const;

  /// Null if there is none. It stays until one of the next three calls.
  const KeyExpansion* next_expansion() const;
  void resolve_expansion(std::vector<Key> keys);
  /// Halves it, so that one transaction's large change holds up no other's. False if it cannot be halved.
  bool split_expansion();
  void defer_expansion(const Position& since);

  /// Up to `limit` distinct keys, which stay until they are popped or deferred.
  std::span<const Key> next_keys(std::size_t limit);
  /// `postponed` are those among them that are to be deferred instead.
  void pop_keys(std::size_t count, std::vector<Key> postponed, const Position& since);
  void defer_urgent(const Position& since);
  void defer_rest(const OutboxRest& rest, const Position& since);

  /// Null if there is none.
  const Deferred* oldest_deferred() const { return deferred_.empty() ? nullptr : deferred_.front().get(); }
  /// The task whose turn it is, or null: the oldest, and by turns the one that has had the fewest, so that a small
  /// one does not wait for a large one.
  std::shared_ptr<Deferred> next_deferred();
  void drop_done();
  void drop_deferred() { deferred_.clear(); }
  /// The transactions that have deferred work. Empty if that is not known.
  std::optional<std::vector<Xid>> deferred_xids() const;
  /// Past this, a rescan takes the place of the deferred work.
  bool is_overfull() const;
  /// Roughly, in keys. What is still in the outbox or behind an `affects` is not counted in full.
  std::size_t size() const;

 private:
  Deferred& defer(Deferred task);
  void forget_writers_if_done();

  Changes urgent_;
  bool sorted_ = true;
  std::vector<std::pair<std::size_t, Xid>> writers_;    ///< of urgent keys, by their hashes
  std::vector<Xid> expanded_;                           ///< any urgent key may be theirs
  std::vector<std::pair<std::size_t, Xid>> affecters_;  ///< of the keys that they gave, the latest of each expansion
  std::deque<std::shared_ptr<Deferred>> deferred_;      ///< oldest first
  bool oldest_had_turn_ = false;
};

}  // namespace freshet::capture

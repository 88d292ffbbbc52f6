#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/schema/key.h"
#include "feeder/capture/outbox/outbox.h"

namespace freshet::capture {

/// Keys of a watched table that its `affects` has yet to turn into document keys.
struct Expansion {
  const Watch* watch = nullptr;
  std::vector<std::string> arrays;  ///< one for each of the watch's key columns
  std::optional<Key> after = {};    ///< the last document key that it has given

  bool operator==(const Expansion&) const = default;
};

/// Work that no watermark waits for: it is too large, or its collection cannot be read at present.
struct Deferred {
  Position since;  ///< before the outbox rows that asked for it, which are kept until it is done
  std::vector<Key> keys;
  std::optional<Expansion> expansion = {};
  TimePoint added = Clock::now();
};

/// What one collection has yet to read. Holds no connection. Not thread-safe.
class Backlog {
 public:
  /// A key with a null part, or one that does not fit `types`, names no document.
  void add_keys(KeyTypes types, const OutboxEntry& note);
  void add_keys(std::vector<Key> keys);
  void add_expansions(const Watch& watch, const OutboxEntry& note);

  /// Whether the next watermark has something to wait for.
  bool has_urgent() const { return !keys_.empty() || !expansions_.empty(); }
  /// Null if there is none. It stays until it is popped or deferred.
  const Expansion* next_expansion() const { return expansions_.empty() ? nullptr : &expansions_.back().expansion; }
  void pop_expansion() { expansions_.pop_back(); }
  void defer_expansion(const Position& since);
  /// Up to `limit` distinct keys, which stay until they are popped or deferred.
  std::span<const Key> next_keys(std::size_t limit);
  void pop_keys(std::size_t count) { keys_.resize(keys_.size() - count); }
  void defer_urgent(const Position& since);

  /// Oldest first.
  std::deque<Deferred>& deferred() { return deferred_; }
  const std::deque<Deferred>& deferred() const { return deferred_; }
  /// Past this, a rescan takes the place of the deferred work.
  bool is_overfull() const;
  /// In keys, counting an expansion as one.
  std::size_t size() const;

 private:
  struct Gathered {
    Expansion expansion;
    std::size_t keys = 0;
  };

  std::vector<Key> keys_;
  bool sorted_ = true;
  std::vector<Gathered> expansions_;
  std::deque<Deferred> deferred_;
};

}  // namespace freshet::capture

#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "common/pg/connection.h"
#include "common/schema/key.h"

namespace freshet::capture {

/// One collection's rows in `freshet.set_aside`. The connection and the collection must outlive it. Not thread-safe.
class SetAside {
 public:
  SetAside(pg::Connection& connection, GenerationId generation, const Collection& collection);

  /// Returns false if this object has set the key aside before, so that its document is known to be erased.
  bool add(const Key& key, std::string problem);
  /// The key was read without a problem.
  void release(const Key& key);
  /// Writes what `add` and `release` were told. Call it after the append, before outbox rows are deleted.
  void save();

  /// Some keys that are due another try, since a row can heal without a write to it, when a function does. A row waits
  /// as long as it has been set aside, from 2 s up to 5 minutes.
  std::vector<Key> due();
  /// As of the last call of `due`.
  std::int64_t count() const { return count_; }

 private:
  pg::Connection& connection_;
  GenerationId generation_;
  const Collection& collection_;
  std::unordered_set<Key> erased_;                     ///< of bounded size: the table is what counts
  std::unordered_set<Key> stored_;                     ///< read from the table
  std::map<Key, std::optional<std::string>> unsaved_;  ///< a problem, or none to release
  std::int64_t count_ = 0;
};

}  // namespace freshet::capture

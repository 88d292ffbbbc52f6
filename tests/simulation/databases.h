#pragma once

#include <array>
#include <optional>
#include <set>
#include <vector>

#include "searchdb/log_reader.h"
#include "tests/simulation/world.h"

namespace freshet::simulation {

/// What a run of updates amounts to.
struct Contents {
  Sequence next{};
  std::size_t hash = 0;  ///< of all of them, in order
  Xid last_xid{};

  void add(std::string_view update);
  bool operator==(const Contents&) const = default;
};

/// The primary and the search DB. A transaction makes one update; ids count from 1. tests/searchdb holds the real
/// search DB to the same rules.
class Databases {
 public:
  explicit Databases(World& world) : world_(world) {}

  void commit(Column column, std::size_t bytes);
  /// What is in the outbox, and a snapshot that sees it all.
  std::vector<UpdateList> poll(Epoch epoch) const;
  Snapshot snapshot();
  void clear_outbox() { first_in_outbox_ = commits_.size(); }
  /// The last transaction that touched the column and that the snapshot sees.
  Xid last_seen(Column column, const Snapshot& snapshot) const;
  Xid last_xid() const { return Xid{commits_.size()}; }

  std::optional<Epoch> acquire_lease(wire::Address feeder);
  void renew_lease(Epoch epoch);
  Epoch epoch() const { return lease_.epoch; }
  /// False if the fence or the primary key refuses it.
  bool append(const Logged& logged);
  searchdb::LogPage read(Column column, const searchdb::LogPlace& from);
  /// The whole column, trimmed or not, as a load gives it.
  Batch load(Column column) const;
  void trim(Column column);
  /// Loses the latest appends, as a fail-over to an asynchronous replica does.
  void rewind();

  Contents contents(Column column) const;
  /// Whether the column's log ever was just this.
  bool once_held(const Contents& contents) const { return contents.hash == 0 || hashes_.contains(contents.hash); }

  TimePoint down_until;

 private:
  struct Commit {
    Column column;
    std::size_t bytes;
  };
  struct Row {
    Epoch epoch;
    std::string update;
    Contents contents;  ///< up to and including it
  };
  struct Log {
    std::vector<Row> rows;
    std::size_t trimmed = 0;
    std::optional<Watermark> watermark;
  };

  World& world_;
  std::vector<Commit> commits_;
  std::size_t first_in_outbox_ = 0;
  searchdb::LeaseState lease_;
  TimePoint lease_expires_;
  std::array<Log, kColumns> logs_;
  Stamp watermark_stamp_;
  std::set<std::size_t> hashes_;
};

}  // namespace freshet::simulation

#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/json/json_writer.h"
#include "common/runtime/metrics.h"
#include "feeder/capture/audit/comparison.h"
#include "feeder/capture/feed/chunk_size.h"
#include "searchdb/membership.h"

namespace freshet::audit {

/// The served generation, and who holds it.
struct Replicas {
  GenerationId generation{};
  std::uint32_t columns = 0;
  std::string secret;
  bool encrypt = false;
  std::vector<searchdb::Member> nodes;  ///< alive, and ready on it
};

/// The rolling audit of one collection. A pass walks the primary's rows, which finds documents that are missing or
/// differ, and then each column's keys, which finds those that should be gone. The two cannot be one walk, since a
/// text key has another order on the primary. The arguments of its constructor must outlive it. Not thread-safe.
class CollectionAudit {
 public:
  CollectionAudit(const Collection& collection, const CollectionSource& source, Metrics& metrics);

  /// Compares and repairs the next page, of at most `most_rows`, and returns what that cost the primary, in rows. What
  /// keeps it from comparing is reported, and the page is tried again. Throws `pg::Error` for a lost connection.
  std::size_t step(pg::Connection& primary, const Replicas& replicas, std::size_t most_rows);
  /// Must be called before that connection ends.
  void disconnect() { comparison_.reset(); }

  /// When the last pass ended, unless another has begun.
  std::optional<TimePoint> resting_since() const { return resting_since_; }
  void write_status(JsonWriter& json) const;

 private:
  struct Position {
    std::optional<Column> column;  ///< empty while the primary's rows are walked
    std::optional<Key> after;
  };
  struct Example {
    std::string id;
    std::string what;
  };

  /// Both return where the next page starts; nothing at the end.
  std::optional<Key> check_rows(const Replicas& replicas, std::size_t limit);
  std::optional<Key> check_keys(const Replicas& replicas, std::size_t limit);
  /// Calls `look` for each of the column's nodes. Throws `NodeUnavailable` if none could be compared.
  void for_each_node(const Replicas& replicas, Column column, const std::function<void(NodeReader&)>& look) const;
  void settle(NodeReader& node, std::span<const Key> suspects);
  void charge(std::size_t rows, Duration took);
  void advance(std::optional<Key> next, std::uint32_t columns);
  void load_position(pg::Connection& primary, GenerationId generation);
  void save_position(pg::Connection& primary, GenerationId generation);

  const Collection& collection_;
  const CollectionSource& source_;
  std::optional<Comparison> comparison_;
  capture::ChunkSize size_;
  std::optional<Position> position_;  ///< empty until it is loaded
  int pages_unsaved_ = 0;
  bool saved_midway_ = false;
  std::size_t cost_ = 0;  ///< of the step in hand
  std::optional<TimePoint> resting_since_;

  prometheus::Counter& checked_;
  prometheus::Counter& drifted_;
  prometheus::Counter& passes_;
  std::size_t unrepaired_ = 0;  ///< in the last pass that drifted
  std::optional<TimePoint> drifted_at_;
  int passes_to_clear_ = 0;  ///< that must end without drift
  std::deque<Example> examples_;
  std::string problem_;
  std::optional<TimePoint> blocked_since_;
};

}  // namespace freshet::audit

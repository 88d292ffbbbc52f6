#pragma once

#include <memory>
#include <mutex>

#include "searchnode/parse/side_tables.h"
#include "searchnode/replica/replica.h"

namespace freshet::cluster {

/// Keeps the synonyms and rules that a replica holds ready for planning. They change only at a watermark, so a search
/// sees no half of a transaction.
class SideTableFollower {
 public:
  struct State {
    std::shared_ptr<const parse::SideRows> rows;  ///< both are null before the first watermark
    std::shared_ptr<const Watermark> watermark;   ///< that they have reached
  };

  explicit SideTableFollower(const Schema& schema) : tables_(schema) {}

  bool has_tables() const { return !tables_.tables().empty(); }
  /// For `Replica::OnWatermark`.
  void follow(const std::shared_ptr<const index::ColumnIndex>& index, std::shared_ptr<const Watermark> watermark);
  /// Thread-safe.
  State read() const;

 private:
  parse::SideTables tables_;
  std::weak_ptr<const index::ColumnIndex> followed_;
  Sequence next_{};  ///< in that index

  mutable std::mutex mutex_;  ///< guards the next
  State state_;
};

}  // namespace freshet::cluster

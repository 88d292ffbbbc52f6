#pragma once

#include <array>
#include <utility>
#include <vector>

#include "common/runtime/metrics.h"
#include "common/schema/batch.h"
#include "common/schema/update.h"

namespace freshet::capture {

/// Gathers a generation's next append, column by column. `metrics` must outlive it. Not thread-safe.
class UpdateSink {
 public:
  UpdateSink(std::uint32_t columns, Metrics& metrics)
      : columns_(columns), counters_{counter(metrics, "put"), counter(metrics, "patch"), counter(metrics, "erase")} {}

  void add(const Update& update) {
    lists_.resize(columns_);
    lists_[raw(column_of(update.key, columns_))].push_back(codec_.encode(update));
    counters_.at(raw(update.kind))->Increment();
  }

  /// A list for each column, or none if there are no updates.
  std::vector<UpdateList> take() { return std::exchange(lists_, {}); }

 private:
  static prometheus::Counter* counter(Metrics& metrics, const std::string& kind) {
    return &metrics.counter("freshet_feeder_updates_total", "Updates made for the log", {{"kind", kind}});
  }

  std::uint32_t columns_;
  std::array<prometheus::Counter*, 3> counters_;
  UpdateCodec codec_;
  std::vector<UpdateList> lists_;
};

}  // namespace freshet::capture

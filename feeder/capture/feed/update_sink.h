#pragma once

#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "common/runtime/metrics.h"
#include "common/schema/batch.h"
#include "common/schema/origin.h"
#include "common/schema/placement.h"
#include "feeder/capture/source/document.h"

namespace freshet::capture {

/// Gathers a generation's next append, column by column. `metrics` must outlive it. Not thread-safe.
class UpdateSink {
 public:
  UpdateSink(std::uint32_t columns, Metrics& metrics)
      : columns_(columns), counters_{counter(metrics, "put"), counter(metrics, "patch"), counter(metrics, "erase")} {}

  /// From now on updates carry their origins, which alerts need.
  void keep_origins() { keeps_origins_ = true; }
  bool keeps_origins() const { return keeps_origins_; }

  Column column_of(const Collection& collection, const Document& document) const {
    return freshet::column_of(collection, document.key, document.values, columns_);
  }

  /// A put or a patch of a document that belongs in `home`. A patch must not move it.
  void add(const Collection& collection, const Update& update, Column home, Origin origin = {}) {
    lists_.resize(columns_);
    lists_[raw(home)].push_back(encode(update, origin));
    counters_.at(raw(update.kind))->Increment();
    if (is_in_every_column(collection)) {
      add_everywhere(update, home);
    } else if (update.kind == Update::Kind::put && !is_placed_by_key(collection, columns_)) {
      // Nothing records which column last held a document that is placed by its group.
      add_everywhere({Update::Kind::erase, update.collection, update.key}, home);
    }
  }

  void erase(const Collection& collection, const Update& erasure, Origin origin = {}) {
    if (is_placed_by_key(collection, columns_)) {
      return add(collection, erasure, freshet::column_of(erasure.key, columns_), origin);
    }
    lists_.resize(columns_);
    add_everywhere(erasure, std::nullopt, origin);
    counters_.at(raw(erasure.kind))->Increment();
  }

  /// A list for each column, or none if there are no updates.
  std::vector<UpdateList> take() { return std::exchange(lists_, {}); }

 private:
  void add_everywhere(const Update& update, std::optional<Column> except, Origin origin = {}) {
    const std::string_view bytes = encode(update, origin);
    for (std::uint32_t column = 0; column < columns_; ++column) {
      if (Column{column} != except) lists_[column].push_back(bytes);
    }
  }

  std::string_view encode(const Update& update, Origin origin) {
    if (!keeps_origins_ || origin == Origin()) return codec_.encode(update);
    return with_origin_ = with_origin(origin, codec_.encode(update));
  }

  static prometheus::Counter* counter(Metrics& metrics, const std::string& kind) {
    return &metrics.counter("freshet_feeder_updates_total", "Updates made for the log", {{"kind", kind}});
  }

  std::uint32_t columns_;
  std::array<prometheus::Counter*, 3> counters_;
  UpdateCodec codec_;
  bool keeps_origins_ = false;
  std::string with_origin_;
  std::vector<UpdateList> lists_;
};

}  // namespace freshet::capture

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include "searchdb/analytics/store.h"
#include "searchnode/analytics/keystrokes.h"
#include "searchnode/analytics/query_id.h"

namespace freshet::analytics {

struct Click {
  std::string collection;
  QueryId query_id;
  std::uint32_t position = 0;  ///< from 1; 0 if it is not known
};

/// The totals that a node has yet to write. Their memory is bounded, however long that takes. Not thread-safe.
class PendingTotals {
 public:
  /// Of different queries, and of searches with clicks.
  static constexpr std::size_t kMaxRows = 50'000;

  /// Past `kMaxRows`, a new query counts for its day, but not by its text.
  void add_search(const CountedSearch& search);
  void add_request(const CountedSearch& search, double took_ms);
  /// False if there is no room for it.
  bool add_click(const Click& click);

  bool is_half_full() const { return 2 * std::max(queries_, clicked_) > kMaxRows; }
  const searchdb::Totals& totals() const { return totals_; }

 private:
  searchdb::Totals totals_;
  std::size_t queries_ = 0;
  std::size_t clicked_ = 0;
};

}  // namespace freshet::analytics

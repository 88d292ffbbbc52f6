#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "searchnode/query/column_query.h"
#include "searchnode/query/term_stats.h"

namespace freshet::inline query {

/// One piece of work for a column.
struct Task {
  ColumnQuery query = {};
  /// If set, the column counts these terms in the documents that match `query`, and returns no hits.
  std::optional<TermStatsRequest> stats_request = {};
  /// Only from `with_last_hits`: the column's last hit, if it filled the limit.
  std::optional<SortPosition> last = {};
  /// If set, the column finds these among the documents that pass the filter of `query`, and returns no hits.
  std::optional<NearestRequest> nearest = {};
};

using TaskPtr = std::shared_ptr<const Task>;

struct TaskResult {
  ColumnResult result = {};
  TermStats stats = {};  ///< for a `stats_request`
  // For `nearest`, as `keep_nearest` leaves them.
  std::vector<Neighbour> neighbours = {};
  std::optional<double> next_similarity = {};

  bool operator==(const TaskResult&) const = default;
};

/// All its tasks are done on one view.
struct ColumnRequest {
  std::vector<TaskPtr> tasks = {};
};

struct ColumnResponse {
  std::vector<TaskResult> replies = {};  ///< one for each task
  std::string refusal = {};              ///< if not empty, a limit was passed, and this is for the client
};

using ColumnRequestPtr = std::shared_ptr<const ColumnRequest>;
using ColumnResponsePtr = std::shared_ptr<ColumnResponse>;

/// Whether the request only gathers statistics for a later one.
bool only_plans(const ColumnRequest& request);
/// What to watch in place of the request. Each task notes where the column's hits ended: an update further down cannot
/// change them. Its pins, which match whatever their words, are named by key in a task of their own. So are its hits,
/// unless they are many, and it then returns no fields: only those that select, order and count bear on it.
ColumnRequestPtr with_last_hits(const ColumnRequest& request, const ColumnResponse& response);

}  // namespace freshet::inline query

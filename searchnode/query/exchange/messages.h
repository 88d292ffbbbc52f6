#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "searchnode/query/execute/column_query.h"
#include "searchnode/query/operation.h"
#include "searchnode/query/plan/lexicon_question.h"

namespace freshet::query {

/// One piece of work for a column.
struct Task {
  ColumnQuery query = {};
  /// If set, the column answers this from the documents that match `query`, and returns no hits.
  std::optional<LexiconQuestion> question = {};
  /// Only from `watch_for`: the column's last hit, if it filled the limit.
  std::optional<SortPosition> last = {};
};

using TaskPtr = std::shared_ptr<const Task>;

struct Reply {
  ColumnResult result = {};
  LexiconAnswer answer = {};  ///< to a question

  bool operator==(const Reply&) const = default;
};

/// All its tasks are done on one view.
struct ColumnRequest {
  std::vector<TaskPtr> tasks = {};
};

struct ColumnResponse {
  std::vector<Reply> replies = {};  ///< one for each task
  std::string refusal = {};         ///< if not empty, a limit was passed, and this is for the client
};

}  // namespace freshet::query

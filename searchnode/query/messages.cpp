#include "searchnode/query/messages.h"
#include <algorithm>

namespace freshet::inline query {

bool only_plans(const ColumnRequest& request) {
  return std::ranges::all_of(request.tasks, [](const TaskPtr& task) { return task->stats_request.has_value(); });
}

ColumnRequestPtr with_last_hits(const ColumnRequest& request, const ColumnResponse& response) {
  auto noted = std::make_shared<ColumnRequest>(request);
  for (std::size_t i = 0; i < std::min(request.tasks.size(), response.replies.size()); ++i) {
    const std::vector<Hit>& hits = response.replies[i].result.hits;
    if (const std::optional<double> next = response.replies[i].next_similarity; next && request.tasks[i]->nearest) {
      Task task = *request.tasks[i];
      task.nearest->min_similarity = next;
      noted->tasks[i] = std::make_shared<const Task>(std::move(task));
    } else if (!hits.empty() && hits.size() == request.tasks[i]->query.limit) {
      noted->tasks[i] =
          std::make_shared<const Task>(Task{.query = request.tasks[i]->query, .last = hits.back().position});
    }
  }
  for (const TaskPtr& task : request.tasks) {
    const ColumnQuery& query = task->query;
    if (query.pins.empty()) continue;
    noted->tasks.push_back(
        std::make_shared<const Task>(Task{{.collection = query.collection, .filter = has_any_key(query.pins)}}));
  }
  return noted;
}

}  // namespace freshet::inline query

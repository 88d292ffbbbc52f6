#include "searchnode/query/messages.h"
#include <algorithm>

namespace freshet::inline query {
namespace {

/// Beyond this, the keys would take more memory than their search.
constexpr std::size_t kMaxNamedHits = 100;

void note_reply(const TaskResult& reply, Task& task, std::vector<Key>& keys) {
  const std::vector<Hit>& hits = reply.result.hits;
  if (task.nearest && reply.next_similarity) task.nearest->min_similarity = reply.next_similarity;
  if (!hits.empty() && hits.size() == task.query.limit) task.last = hits.back().position;
  std::vector<Key> shown;
  for (const Hit& hit : hits) {
    shown.push_back(hit.position.key);
    for (const Hit& member : hit.group_hits) shown.push_back(member.position.key);
  }
  if (shown.size() > kMaxNamedHits) return;
  keys.insert(keys.end(), shown.begin(), shown.end());
  task.query.fields.clear();
}

}  // namespace

bool only_plans(const ColumnRequest& request) {
  return std::ranges::all_of(request.tasks, [](const TaskPtr& task) { return task->stats_request.has_value(); });
}

ColumnRequestPtr with_last_hits(const ColumnRequest& request, const ColumnResponse& response) {
  auto noted = std::make_shared<ColumnRequest>();
  for (std::size_t i = 0; i < request.tasks.size(); ++i) {
    Task task = *request.tasks[i];
    std::vector<Key> keys = task.query.pins;
    if (i < response.replies.size()) note_reply(response.replies[i], task, keys);
    if (!keys.empty()) {
      noted->tasks.push_back(std::make_shared<const Task>(
          Task{{.collection = task.query.collection, .filter = has_any_key(keys), .count = false}}));
    }
    noted->tasks.push_back(std::make_shared<const Task>(std::move(task)));
  }
  return noted;
}

}  // namespace freshet::inline query

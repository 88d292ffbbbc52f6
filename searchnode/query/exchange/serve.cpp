#include "searchnode/query/exchange/serve.h"

#include <algorithm>

#include "common/runtime/error.h"
#include "searchnode/query/exchange/messages.h"

namespace freshet::query {

ColumnResponsePtr serve(const ColumnRequest& request, const ReadView& view, TimePoint deadline) {
  auto response = std::make_shared<ColumnResponse>();
  response->replies.reserve(request.tasks.size());
  try {
    for (const TaskPtr& task : request.tasks) {
      if (task->query.collection >= view.generation().schema.collections.size()) {
        throw FormatError("a query message names a collection that this generation does not have");
      }
      // Tasks that are each too short to look at the clock may still add up.
      if (!response->replies.empty() && Clock::now() > deadline) {
        throw DeadlineExceeded();
      }
      Reply& reply = response->replies.emplace_back();
      if (task->question) {
        reply.answer = answer_question(*task->question, view, task->query, deadline);
      } else {
        reply.result = execute(view, task->query, deadline);
      }
    }
  } catch (const TextLimitError& error) {
    *response = {.refusal = error.what()};
  }
  return response;
}

bool only_plans(const ColumnRequest& request) {
  return std::ranges::all_of(request.tasks, [](const TaskPtr& task) { return task->question.has_value(); });
}

ColumnRequestPtr watch_for(const ColumnRequest& request, const ColumnResponse& response) {
  auto watch = std::make_shared<ColumnRequest>(request);
  for (std::size_t i = 0; i < std::min(request.tasks.size(), response.replies.size()); ++i) {
    const std::vector<Hit>& hits = response.replies[i].result.hits;
    if (!hits.empty() && hits.size() == request.tasks[i]->query.limit) {
      watch->tasks[i] =
          std::make_shared<const Task>(Task{.query = request.tasks[i]->query, .last = hits.back().position});
    }
  }
  return watch;
}

bool touches(const ChangeSet& changes, const ColumnRequest& watch) {
  return std::ranges::any_of(watch.tasks, [&](const TaskPtr& task) {
    const ColumnQuery& query = task->query;
    if (!task->question) {
      return changes.alters(query, task->last);
    }
    const bool counts_all = query.filter.passes_all() && !query.now;
    return changes.changes_text(query.collection) || (!counts_all && changes.touches(query));
  });
}

}  // namespace freshet::query

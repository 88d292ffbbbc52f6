#include "searchnode/execute/serve.h"

#include <algorithm>

#include "common/runtime/error.h"
#include "searchnode/execute/collect_term_stats.h"
#include "searchnode/execute/vectors/neighbours.h"
#include "searchnode/query/heap_bytes.h"
#include "searchnode/query/messages.h"

namespace freshet::execute {

ColumnResponsePtr serve(const ColumnRequest& request, const index::ReadView& view, Deadline deadline) {
  auto response = std::make_shared<ColumnResponse>();
  response->replies.reserve(request.tasks.size());
  try {
    for (const TaskPtr& task : request.tasks) {
      if (task->query.collection >= view.generation().schema.collections.size()) {
        throw FormatError("a query message names a collection that this generation does not have");
      }
      // Tasks that are each too short to look at the clock may still add up.
      if (!response->replies.empty()) {
        deadline.check();
      }
      TaskResult& reply = response->replies.emplace_back();
      if (task->stats_request) {
        reply.stats = collect_term_stats(*task->stats_request, view, task->query, deadline);
        deadline.hold(heap_bytes(reply.stats));
      } else if (task->nearest) {
        find_neighbours(view, *task, deadline, reply);
      } else {
        reply.result = search(view, task->query, deadline);
      }
    }
  } catch (const TextLimitError& error) {
    *response = {.refusal = error.what()};
  }
  return response;
}

}  // namespace freshet::execute

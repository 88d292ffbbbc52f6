#include "searchnode/coordinate/aggregate_merge.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace freshet::coordinate {

std::vector<AggregateResult> merge_aggregates(const std::vector<Aggregate>& aggregates, std::span<TaskResult> replies,
                                              execute::Deadline& deadline) {
  std::vector<AggregateResult> results(aggregates.size());
  for (std::size_t i = 0; i < aggregates.size(); ++i) {
    AggregateResult& all = results[i];
    const bool least = aggregates[i].function == Aggregate::Function::min;
    std::vector<Scalar> values;
    for (TaskResult& reply : replies) {
      AggregateResult& part = reply.result.aggregates.at(i);
      all.count += part.count;
      all.sum.add(part.sum);
      if (all.extreme == Scalar{} || (part.extreme != Scalar{} && (compare(part.extreme, all.extreme) < 0) == least)) {
        all.extreme = std::move(part.extreme);
      }
      std::ranges::move(part.values, std::back_inserter(values));
    }
    if (aggregates[i].list) {
      std::ranges::sort(values, execute::spending(deadline));
      all.count = std::ranges::unique(values).begin() - values.begin();
    }
  }
  return results;
}

}  // namespace freshet::coordinate

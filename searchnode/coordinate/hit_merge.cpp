#include "searchnode/coordinate/hit_merge.h"

#include <algorithm>
#include <utility>
#include "searchnode/query/sort_order.h"

namespace freshet::coordinate {

std::vector<Hit> merge_hits(const ColumnQuery& query, const MergedGroups& groups, std::span<TaskResult> replies) {
  if (replies.size() == 1) {
    return std::move(replies[0].result.hits);
  }
  std::vector<Hit*> ordered;
  for (TaskResult& reply : replies) {
    const auto merged = std::ssize(ordered);
    for (Hit& hit : reply.result.hits) {
      ordered.push_back(&hit);
    }
    std::inplace_merge(ordered.begin(), ordered.begin() + merged, ordered.end(),
                       [&](const Hit* a, const Hit* b) { return precedes(query.sort, a->position, b->position); });
  }
  std::vector<Hit> hits;
  hits.reserve(std::min<std::size_t>(ordered.size(), query.limit));
  std::vector<bool> shown(groups.groups().size());
  for (auto hit = ordered.begin(); hit != ordered.end() && hits.size() < query.limit; ++hit) {
    if (lists_groups(query)) {
      const std::size_t place = groups.place_of((*hit)->group);
      if (shown[place] || groups.groups()[place].passed) {
        continue;
      }
      shown[place] = true;
      (*hit)->group_count = groups.groups()[place].count;
    }
    hits.push_back(std::move(**hit));
  }
  return hits;
}

std::uint64_t merge_total(const ColumnQuery& query, const MergedGroups& groups, std::span<const TaskResult> replies) {
  if (lists_groups(query)) {
    return std::ranges::count_if(groups.groups(), [](const Group& group) { return group.count > 0; });
  }
  std::uint64_t total = 0;
  for (const TaskResult& reply : replies) {
    total += reply.result.total;
  }
  return total;
}

}  // namespace freshet::coordinate

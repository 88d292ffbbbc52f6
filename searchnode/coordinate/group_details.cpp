#include "searchnode/coordinate/group_details.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include "searchnode/coordinate/facet_merge.h"
#include "searchnode/parse/language/facet_parser.h"
#include "searchnode/query/sort_order.h"

namespace freshet::coordinate {
namespace {

/// `of_facets` has the grouping's facets.
void join_details(const ColumnQuery& asked, const ColumnQuery& of_facets, std::span<Hit* const> parts, Hit& hit,
                  execute::Deadline& deadline) {
  std::vector<Hit> best;
  std::vector<TaskResult> counted;
  for (Hit* part : parts) {
    std::ranges::move(part->group_hits, std::back_inserter(best));
    counted.push_back({.result = {.facets = std::move(part->group_facets)}});
  }
  std::ranges::sort(best, [&](const Hit& a, const Hit& b) { return precedes(asked.sort, a.position, b.position); });
  best.resize(std::min<std::size_t>(best.size(), asked.group_by->hits));
  hit.group_hits = std::move(best);
  hit.group_facets = merge_facets(of_facets.facets, of_facets, {}, counted, deadline);
  for (FacetResult& facet : hit.group_facets) {
    if (facet.buckets.size() > parse::kMaxGroupValues) {
      throw QueryError("group_values: a group has more than " + std::to_string(parse::kMaxGroupValues) + " values");
    }
    std::ranges::sort(facet.buckets, {}, &FacetBucket::value);
  }
}

}  // namespace

void finish_group_details(const ColumnQuery& asked, std::span<Hit> hits, execute::Deadline& deadline) {
  const ColumnQuery of_facets{.facets = asked.group_by->facets};
  for (Hit& hit : hits) {
    join_details(asked, of_facets, std::array{&hit}, hit, deadline);
  }
}

void merge_group_details(const ColumnQuery& asked, std::span<TaskResult> replies, std::span<Hit> hits,
                         execute::Deadline& deadline) {
  std::map<Scalar, std::vector<Hit*>> parts;
  for (TaskResult& reply : replies) {
    for (Hit& part : reply.result.hits) {
      parts[part.group].push_back(&part);
    }
  }
  const ColumnQuery of_facets{.facets = asked.group_by->facets};
  for (Hit& hit : hits) {
    join_details(asked, of_facets, parts[hit.group], hit, deadline);
  }
}

}  // namespace freshet::coordinate

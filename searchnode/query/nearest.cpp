#include "searchnode/query/nearest.h"

#include <algorithm>
#include <set>

namespace freshet::inline query {

Cut keep_nearest(std::vector<Neighbour>& neighbours, std::uint32_t count) {
  std::ranges::sort(neighbours, [](const Neighbour& a, const Neighbour& b) {
    return a.similarity != b.similarity ? a.similarity > b.similarity : a.key < b.key;
  });
  std::set<Scalar> groups;
  std::size_t counted = 0;
  for (std::size_t i = 0; i < neighbours.size(); ++i) {
    const Scalar& group = neighbours[i].group;
    const bool counts = std::holds_alternative<std::monostate>(group) || groups.insert(group).second;
    if ((counts && counted == count) || i == kMaxNeighbours) {
      const Cut cut{counted, neighbours[i].similarity};
      neighbours.resize(i);
      return cut;
    }
    counted += counts ? 1 : 0;
  }
  return {counted, std::nullopt};
}

TextPlan with_optional_words(TextPlan plan) {
  for (TextPlan::Clause& clause : plan.clauses) {
    if (clause.role == TextPlan::Role::required) clause.role = TextPlan::Role::optional;
  }
  return plan;
}

const Neighbour* find_neighbour(const std::vector<Neighbour>& by_key, const Key& key) {
  const auto found = std::ranges::lower_bound(by_key, key, {}, &Neighbour::key);
  return found != by_key.end() && found->key == key ? &*found : nullptr;
}

}  // namespace freshet::inline query

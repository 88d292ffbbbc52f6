#include "searchnode/execute/collect/boost_walk.h"

#include <algorithm>

namespace freshet::execute {

namespace {

void add_ordered_fields(const Boost& node, const Segment& segment, std::vector<const index::DocValues*>& fields) {
  for (const Boost& operand : node.operands) add_ordered_fields(operand, segment, fields);
  if (node.op != Boost::Op::field || node.field.field == FieldRef::kKey) return;
  const index::DocValues* values = segment.values(node.field.field);
  if (values != nullptr && values->order() != nullptr && std::ranges::count(fields, values) == 0)
    fields.push_back(values);
}

}  // namespace

std::optional<BoostWalk> BoostWalk::plan(const MatchRules& rules, const Segment& segment) {
  constexpr std::size_t kTrialShare = 64;
  std::vector<const index::DocValues*> fields;
  add_ordered_fields(*rules.query.boost, segment, fields);
  std::optional<BoostWalk> best;
  double lowest = max_boost(*rules.query.boost, rules.collection, segment);
  for (const index::DocValues* values : fields) {
    for (const bool descending : {true, false}) {
      BoostWalk trial(rules, segment, *values, descending);
      trial.next(segment.size() / kTrialShare + 1);
      if (const double bound = trial.max_factor(); bound < lowest) {
        lowest = bound;
        best = BoostWalk(rules, segment, *values, descending);
      }
    }
  }
  return best;
}

Docs BoostWalk::next(std::size_t count) {
  count = std::min(count, docs_.size());
  const Docs taken = descending_ ? docs_.last(count) : docs_.first(count);
  docs_ = descending_ ? docs_.first(docs_.size() - count) : docs_.subspan(count);
  for (std::size_t i = 0; i < count; ++i) {
    const DocId furthest = taken[descending_ ? i : count - 1 - i];
    if (moved() == nullptr || !moved()->contains(furthest)) {
      (descending_ ? rest_.range.high : rest_.range.low) = *rest_.values->numbers()[furthest];
      break;
    }
  }
  return taken;
}

}  // namespace freshet::execute

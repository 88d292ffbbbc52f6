#include "searchnode/percolate/thresholds.h"

#include <algorithm>

namespace freshet::percolate {
namespace {

/// Moves `end` to the bound. `inwards` is the step from an excluded value. False if no integer stands for it.
bool narrow_to(const Filter::Bound& bound, int inwards, std::int64_t& end) {
  if (std::holds_alternative<std::monostate>(bound.value)) return true;
  const auto* value = std::get_if<std::int64_t>(&bound.value);
  return value != nullptr && !__builtin_add_overflow(*value, bound.inclusive ? 0 : inwards, &end);
}

}  // namespace

std::optional<IntegerRange> IntegerRange::of(const Collection& collection, const Filter& filter) {
  if (filter.kind == Filter::Kind::all) {
    std::optional<IntegerRange> common;
    for (const Filter& child : filter.children) {
      const std::optional<IntegerRange> range = of(collection, child);
      if (!range || (common && common->field != range->field)) return std::nullopt;
      common = common
                   ? IntegerRange{range->field, std::max(common->low, range->low), std::min(common->high, range->high)}
                   : range;
    }
    return common;
  }
  const bool is_point = filter.kind == Filter::Kind::in && filter.values.size() == 1 &&
                        std::holds_alternative<std::int64_t>(filter.values.front());
  if ((filter.kind != Filter::Kind::range && !is_point) || filter.field.field == FieldRef::kKey) return std::nullopt;
  const FieldType type = collection.fields[filter.field.field].type;
  if (type != FieldType::integer && type != FieldType::decimal && type != FieldType::timestamp &&
      type != FieldType::boolean) {
    return std::nullopt;
  }
  IntegerRange range{filter.field.field};
  const bool fits = narrow_to(is_point ? Filter::Bound{filter.values.front()} : filter.low, 1, range.low) &&
                    narrow_to(is_point ? Filter::Bound{filter.values.front()} : filter.high, -1, range.high);
  return fits ? std::optional(range) : std::nullopt;
}

const Value& value_of(const Update& document, FieldIndex field) {
  static const Value null;
  const auto found = std::ranges::lower_bound(document.values, field, {}, &FieldValue::field);
  return found != document.values.end() && found->field == field ? found->value : null;
}

void Thresholds::count(const IntegerRange& range, int change) {
  const auto count_at = [&](Counts& counts, std::int64_t value) {
    const auto count = counts[value] += change;
    if (count == 0) counts.erase(value);
  };
  Uses& uses = fields_[range.field];
  uses.ranges += change;
  count_at(uses.lows, range.low);
  count_at(uses.highs, range.high);
}

void Thresholds::count(const Filter& filter, int change) {
  if (filter.kind == Filter::Kind::all || filter.kind == Filter::Kind::any) {
    for (const Filter& child : filter.children) count(child, change);
  } else if (const std::optional<IntegerRange> range = IntegerRange::of(collection_, filter)) {
    count(*range, change);
  } else {
    count_fields(filter, change);
  }
}

void Thresholds::count_fields(const Filter& filter, int change) {
  for (const Filter& child : filter.children) count_fields(child, change);
  const bool tests_field = filter.children.empty() && filter.kind != Filter::Kind::all &&
                           filter.kind != Filter::Kind::any && filter.kind != Filter::Kind::unknown;
  if (tests_field && filter.field.field != FieldRef::kKey) fields_[filter.field.field].others += change;
}

bool Thresholds::may_enter(const Update& before, const Update& after) const {
  for (FieldIndex field = 0; field < fields_.size(); ++field) {
    const Uses& uses = fields_[field];
    if (uses.ranges + uses.others == 0 || value_of(before, field) == value_of(after, field)) continue;
    const auto* was = std::get_if<std::int64_t>(&value_of(before, field));
    const auto* is = std::get_if<std::int64_t>(&value_of(after, field));
    if (uses.others > 0 || was == nullptr) return true;
    if (is == nullptr) continue;
    const bool crosses = *was < *is ? uses.lows.upper_bound(*was) != uses.lows.upper_bound(*is)
                                    : uses.highs.lower_bound(*is) != uses.highs.lower_bound(*was);
    if (crosses) return true;
  }
  return false;
}

}  // namespace freshet::percolate

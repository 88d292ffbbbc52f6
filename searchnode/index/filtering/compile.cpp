// From a filter to its condition on one segment.

#include <algorithm>

#include "searchnode/index/filtering/condition.h"
#include "searchnode/index/filtering/passing_numbers.h"

namespace freshet::index {
namespace {

class ConditionCompiler {
 public:
  using Kind = Condition::Kind;

  explicit ConditionCompiler(const Segment& segment) : segment_(segment) {}

  /// Holds where the filter has the value `wanted`, and so never where it is unknown.
  Condition compile(const Filter& filter, bool wanted) const {
    switch (filter.kind) {
      case Filter::Kind::all:
      case Filter::Kind::any: {
        Condition joint{.kind = (filter.kind == Filter::Kind::all) == wanted ? Kind::all : Kind::any};
        for (const Filter& child : filter.children) {
          join(joint, compile(child, wanted));
        }
        return finish(std::move(joint));
      }
      case Filter::Kind::negate:
        return compile(filter.children.at(0), !wanted);
      case Filter::Kind::unknown:
        return constant(false);
      default:
        return compile_test(filter, wanted);
    }
  }

  void join(Condition& joint, Condition child) const {
    if (child.kind == joint.kind) {
      for (Condition& grandchild : child.children) {
        join(joint, std::move(grandchild));
      }
      return;
    }
    // Tests of one field become one, so that `price >= 10 AND price < 20` is looked up as a range.
    const auto same = std::ranges::find_if(joint.children, [&](const Condition& other) {
      return other.kind == Kind::numbers && child.kind == Kind::numbers && other.values == child.values;
    });
    if (same == joint.children.end()) {
      joint.children.push_back(std::move(child));
      return;
    }
    const Condition other = std::move(*same);
    joint.children.erase(same);
    if (joint.kind == Kind::all) {
      join(joint, numbers(*child.values, intersection(child.ranges, other.ranges), child.nulls && other.nulls));
    } else {
      child.ranges.insert(child.ranges.end(), other.ranges.begin(), other.ranges.end());
      join(joint, numbers(*child.values, united(std::move(child.ranges)), child.nulls || other.nulls));
    }
  }

  Condition finish(Condition joint) const {
    const bool all = joint.kind == Kind::all;
    if (std::ranges::any_of(joint.children, all ? &Condition::never : &Condition::always)) {
      return constant(!all);
    }
    if (joint.children.size() == 1) {
      return std::move(joint.children.front());
    }
    std::sort(joint.children.begin(), joint.children.end(), [&](const Condition& a, const Condition& b) {
      return all ? a.estimate < b.estimate : a.estimate > b.estimate;
    });
    joint.estimate = all ? segment_.size() : 0;
    for (const Condition& child : joint.children) {
      joint.estimate = all ? std::min(joint.estimate, child.estimate) : joint.estimate + child.estimate;
    }
    return capped(std::move(joint));
  }

 private:
  Condition constant(bool value) const {
    return {.kind = value ? Kind::all : Kind::any, .estimate = value ? segment_.size() : 0};
  }

  Condition capped(Condition condition) const {
    condition.estimate = std::min<std::size_t>(condition.estimate, segment_.size());
    return condition;
  }

  Condition compile_test(const Filter& test, bool wanted) const {
    const bool null_test = test.kind == Filter::Kind::is_null;
    if (test.field.field == FieldRef::kKey) {
      return ids(null_test ? Ranges{} : passing_keys(test, segment_.keys()), wanted);
    }
    if (const DocValues* values = segment_.values(test.field.field)) {
      if (test.kind == Filter::Kind::within) {
        return within(*values, test, wanted);
      }
      if (test.kind == Filter::Kind::box) {
        return box(*values, test, wanted);
      }
      Ranges ranges = null_test ? Ranges{} : passing_numbers(test, *values);
      return numbers(*values, wanted ? std::move(ranges) : complement(ranges), null_test && wanted);
    }
    if (null_test && !test.field.member) {
      return {.kind = Kind::stored,
              .negated = wanted,
              .estimate = segment_.size(),
              .stored = segment_.stored(test.field.field),
              .vectors = segment_.vectors(test.field.field)};
    }
    const ListDocValues* lists = segment_.lists(test.field.field);
    return lists != nullptr ? compile_list_test(*lists, test, wanted) : constant(false);
  }

  Condition compile_list_test(const ListDocValues& lists, const Filter& test, bool wanted) const {
    const ListDocValues::Member member = lists.member(test.field.member.value_or(""));
    const auto present = [&] { return united({{member.first, std::int64_t{member.end} - 1}}); };
    if (test.kind == Filter::Kind::is_null) {
      return entries(lists, present(), !wanted);
    }
    Condition passing = entries(lists, passing_entries(test, lists, member), wanted);
    if (wanted) {
      return passing;
    }
    Condition both{.kind = Kind::all};
    join(both, entries(lists, present(), true));
    join(both, std::move(passing));
    return finish(std::move(both));
  }

  Condition ids(const Ranges& passing, bool wanted) const {
    Condition test{.kind = Kind::ids,
                   .ranges = intersection(wanted ? passing : complement(passing), {{0, segment_.size() - 1}})};
    for (const NumberRange range : test.ranges) {
      test.estimate += range.high - range.low + 1;
    }
    return test.estimate == 0 || test.estimate == segment_.size() ? constant(test.estimate != 0) : test;
  }

  Condition numbers(const DocValues& values, Ranges ranges, bool nulls) const {
    const NumberArray& array = values.numbers();
    std::erase_if(ranges,
                  [&](NumberRange range) { return range.high < array.least() || range.low > array.greatest(); });
    nulls = nulls && array.may_be_null();
    if (ranges.empty() && !nulls) {
      return constant(false);
    }
    if (!ranges.empty() && ranges[0].holds(array.least()) && ranges[0].holds(array.greatest()) &&
        nulls == array.may_be_null()) {
      return constant(true);
    }
    return estimated({.kind = Kind::numbers, .nulls = nulls, .ranges = std::move(ranges), .values = &values});
  }

  Condition within(const DocValues& values, const Filter& test, bool wanted) const {
    constexpr double kLeastMetresPerDegree = 111'000;
    const double degrees = test.metres / kLeastMetresPerDegree + 1e-9;
    Condition near{.kind = Kind::within,
                   .negated = !wanted,
                   .estimate = segment_.size(),
                   .ranges = {{ordered(test.centre.lat - degrees), ordered(test.centre.lat + degrees)}},
                   .values = &values,
                   .centre = test.centre,
                   .metres = test.metres};
    return wanted ? estimated(std::move(near)) : near;
  }

  Condition box(const DocValues& values, const Filter& test, bool wanted) const {
    Condition inside{
        .kind = Kind::box,
        .negated = !wanted,
        .estimate = segment_.size(),
        .ranges = {{ordered(test.centre.lat == 0 ? -0.0 : test.centre.lat), ordered(test.corner.lat + 0.0)}},
        .values = &values,
        .centre = test.centre,
        .east = test.corner.lon};
    return wanted ? estimated(std::move(inside)) : inside;
  }

  Condition estimated(Condition test) const {
    const ValueOrder* order = test.values->order();
    if (order == nullptr) {
      test.estimate = segment_.size();
      return test;
    }
    const DocSet* moved = test.values->moved();
    test.estimate = (test.nulls ? order->nulls().size() : 0) + (moved != nullptr ? moved->size() : 0);
    for (const NumberRange range : test.ranges) {
      test.estimate += order->around(range).size();
    }
    return capped(std::move(test));
  }

  Condition entries(const ListDocValues& lists, Ranges ranges, bool wanted) const {
    if (ranges.empty()) {
      return constant(!wanted);
    }
    Condition test{.kind = Kind::entries, .negated = !wanted, .ranges = std::move(ranges), .lists = &lists};
    for (const NumberRange range : test.ranges) {
      test.estimate += wanted ? lists.order().around(range).size() : segment_.size();
    }
    return capped(std::move(test));
  }

  const Segment& segment_;
};

}  // namespace

Condition Condition::of(const Segment& segment, std::span<const Filter* const> filters) {
  const ConditionCompiler compiler(segment);
  Condition all;
  for (const Filter* filter : filters) {
    compiler.join(all, compiler.compile(*filter, true));
  }
  return compiler.finish(std::move(all));
}

}  // namespace freshet::index

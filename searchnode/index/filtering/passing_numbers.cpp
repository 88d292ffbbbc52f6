#include "searchnode/index/filtering/passing_numbers.h"

#include "searchnode/index/filtering/spellings.h"
#include "searchnode/index/segment/attributes.h"
#include "searchnode/query/scalar_view.h"

namespace freshet::index {
namespace {

bool is_bounded(const Filter::Bound& bound) {
  return !std::holds_alternative<std::monostate>(bound.value);
}

NumberRange place_in(const StringList& sorted, std::string_view value) {
  const std::int64_t place = sorted.lower_bound(value);
  return {place, place < sorted.size() && sorted[place] == value ? place : place - 1};
}

/// `equal_to` gives the numbers that stand for a value.
template <typename EqualTo>
Ranges between_bounds(const Filter& test, NumberRange range, EqualTo equal_to) {
  if (is_bounded(test.low)) {
    const NumberRange equal = equal_to(test.low.value);
    if (!test.low.inclusive && equal.high == kGreatest) {
      return {};
    }
    range.low = test.low.inclusive ? equal.low : equal.high + 1;
  }
  if (is_bounded(test.high)) {
    const NumberRange equal = equal_to(test.high.value);
    if (!test.high.inclusive && equal.low == kLeast) {
      return {};
    }
    range.high = test.high.inclusive ? equal.high : equal.low - 1;
  }
  return {range};
}

/// Of the sorted strings in `all`, which begin with `prefix`.
Ranges passing_strings(const Filter& test, const StringList& sorted, const std::string& prefix, NumberRange all) {
  const auto equal_to = [&](const Scalar& value) { return place_in(sorted, prefix + std::get<std::string>(value)); };
  if (test.kind == Filter::Kind::range) {
    return between_bounds(test, all, equal_to);
  }
  Ranges ranges;
  for (const Scalar& value : test.values) {
    ranges.push_back(equal_to(value));
    if (test.kind == Filter::Kind::under) {
      const auto [first, end] = sorted.with_prefix(prefix + std::get<std::string>(value) + std::string(kPathSeparator));
      ranges.push_back({first, std::int64_t{end} - 1});
    }
  }
  return ranges;
}

/// For a `range` or `under`, where strings are not sorted or count as numbers.
bool string_passes(const Filter& test, std::string_view value) {
  if (test.kind == Filter::Kind::under) {
    const auto& path = std::get<std::string>(test.values.at(0));
    return value.starts_with(path) &&
           (value.size() == path.size() || value.substr(path.size()).starts_with(kPathSeparator));
  }
  const auto inside = [&](const Filter::Bound& bound, int side) {
    ScalarView seen = value;
    if (std::holds_alternative<double>(bound.value)) {
      const std::optional<double> number = member_number(value);
      seen = number ? ScalarView(*number) : ScalarView();
    }
    const int order = side * compare_views(seen, view_of(bound.value));
    return !is_bounded(bound) || (!is_null(seen) && (order > 0 || (order == 0 && bound.inclusive)));
  };
  return inside(test.low, 1) && inside(test.high, -1);
}

template <typename Passes>
void add_passing(Ranges& ranges, Ordinal from, Ordinal to, Passes passes) {
  for (Ordinal ordinal = from; ordinal < to; ++ordinal) {
    if (passes(ordinal)) {
      ranges.push_back({ordinal, ordinal});
    }
  }
}

template <typename Strings>
Ranges listed_strings(const Filter& test, const Strings& strings) {
  Ranges ranges;
  for (const Scalar& value : test.values) {
    if (const Ordinal ordinal = strings.find(std::get<std::string>(value)); ordinal != kNoOrdinal) {
      ranges.push_back({ordinal, ordinal});
    }
  }
  return united(std::move(ranges));
}

Ranges listed_entries(const Filter& test, const ListDocValues& lists, ListDocValues::Member member,
                      std::string_view name) {
  Ranges ranges;
  std::vector<double> numbers;
  for (const Scalar& value : test.values) {
    if (const auto* number = std::get_if<double>(&value)) {
      if (*number == *number) {
        numbers.push_back(*number);
      }
    } else if (const Ordinal entry = lists.entries().find(ListDocValues::entry(name, std::get<std::string>(value)));
               entry != kNoOrdinal) {
      ranges.push_back({entry, entry});
    }
  }
  std::ranges::sort(numbers);
  add_passing(ranges, member.first_value, numbers.empty() ? 0 : member.end, [&](Ordinal entry) {
    const std::optional<double> number = member_number(*lists.parts(entry).second);
    return number && std::ranges::binary_search(numbers, *number);
  });
  return ranges;
}

}  // namespace

NumberRange numbers_equal_to(const Scalar& value, const DocValues& values) {
  if (values.has_dictionary()) {
    return place_in(values.dictionary().sorted(), std::get<std::string>(value));
  }
  if (values.type() != FieldType::floating) {
    return {std::get<std::int64_t>(value), std::get<std::int64_t>(value)};
  }
  const double real = std::get<double>(value);
  return real == 0 ? NumberRange{ordered(-0.0), ordered(0.0)} : NumberRange{ordered(real), ordered(real)};
}

Ranges passing_numbers(const Filter& test, const DocValues& values) {
  if (values.has_dictionary()) {
    const Dictionary& dictionary = values.dictionary();
    if (takes_any_spelling(test)) {
      return passing_spellings(test, dictionary);
    }
    if (test.kind == Filter::Kind::in) {
      return listed_strings(test, dictionary);
    }
    const std::uint32_t sorted = dictionary.sorted().size();
    Ranges ranges = passing_strings(test, dictionary.sorted(), {}, {0, std::int64_t{sorted} - 1});
    add_passing(ranges, sorted, dictionary.size(),
                [&](Ordinal added) { return string_passes(test, dictionary[added]); });
    return united(std::move(ranges));
  }
  const auto equal_to = [&](const Scalar& value) { return numbers_equal_to(value, values); };
  if (test.kind == Filter::Kind::range) {
    return united(between_bounds(test, {}, equal_to));
  }
  Ranges ranges(test.values.size());
  std::ranges::transform(test.values, ranges.begin(), equal_to);
  return united(std::move(ranges));
}

Ranges passing_entries(const Filter& test, const ListDocValues& lists, ListDocValues::Member member) {
  if (takes_any_spelling(test)) {
    return passing_spellings(test, lists, member);
  }
  const std::string name = test.field.member.value_or("");
  if (test.kind == Filter::Kind::in) {
    return united(listed_entries(test, lists, member, name));
  }
  if (!std::holds_alternative<double>(test.low.value) && !std::holds_alternative<double>(test.high.value)) {
    return united(passing_strings(test, lists.entries().list(), ListDocValues::entry(name, {}),
                                  {member.first_value, std::int64_t{member.end} - 1}));
  }
  Ranges ranges;
  add_passing(ranges, member.first_value, member.end,
              [&](Ordinal entry) { return string_passes(test, *lists.parts(entry).second); });
  return united(std::move(ranges));
}

Ranges passing_keys(const Filter& test, const StringTable& keys) {
  return test.kind == Filter::Kind::in
             ? listed_strings(test, keys)
             : united(passing_strings(test, keys.list(), {}, {0, std::int64_t{keys.size()} - 1}));
}

}  // namespace freshet::index

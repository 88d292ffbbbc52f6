#include "searchnode/index/filtering/condition.h"

#include <algorithm>
#include <numeric>

namespace freshet::index {
namespace {

/// One comparison for both ends: numbers below the range wrap around to great ones.
bool in_range(std::int64_t number, NumberRange range) {
  const auto low = static_cast<std::uint64_t>(range.low);
  return static_cast<std::uint64_t>(number) - low <= static_cast<std::uint64_t>(range.high) - low;
}

std::size_t keep_numbers(const Condition& test, std::span<DocId> docs) {
  const std::int64_t null = test.values->numbers().null();
  return test.values->numbers().with_reader([&](auto read) {
    if (test.ranges.size() == 1 && test.ranges[0].holds(null) == test.nulls) {
      return keep_where(docs, [=, range = test.ranges[0]](std::size_t i) { return in_range(read(docs[i]), range); });
    }
    if (test.ranges.size() <= 8) {
      return keep_where(docs, [&](std::size_t i) {
        const std::int64_t number = read(docs[i]);
        bool found = false;
        for (const NumberRange range : test.ranges) {
          found |= in_range(number, range);
        }
        return number == null ? test.nulls : found;
      });
    }
    return keep_where(docs, [&](std::size_t i) {
      const std::int64_t number = read(docs[i]);
      return number == null ? test.nulls : holds(test.ranges, number);
    });
  });
}

std::size_t keep_any(const Condition& any, std::span<DocId> docs) {
  PerDoc<bool> passed{};
  PerDoc<DocId> tried;
  for (const Condition& child : any.children) {
    std::size_t open = 0;
    for (std::size_t i = 0; i < docs.size(); ++i) {
      tried[open] = docs[i];
      open += passed[i] ? 0 : 1;
    }
    const std::size_t kept = child.keep({tried.data(), open});
    for_each_kept(docs, {tried.data(), kept}, [&](std::size_t i, std::size_t) { passed[i] = true; });
  }
  return keep_where(docs, [&](std::size_t i) { return passed[i]; });
}

bool lies_within(const Condition& test, DocId doc) {
  const Number latitude = test.values->numbers()[doc];
  return latitude && test.negated != (test.ranges[0].holds(*latitude) &&
                                      distance_metres(*test.values->point(doc), test.centre) <= test.metres);
}

bool lies_in_box(const Condition& test, DocId doc) {
  const std::optional<GeoPoint> point = test.values->point(doc);
  if (!point) {
    return false;
  }
  const double west = test.centre.lon;
  const bool between =
      west <= test.east ? point->lon >= west && point->lon <= test.east : point->lon >= west || point->lon <= test.east;
  return test.negated != (between && test.ranges[0].holds(ordered(point->lat)));
}

void append(std::vector<DocId>& out, Docs docs) {
  out.insert(out.end(), docs.begin(), docs.end());
}

}  // namespace

std::size_t Condition::keep(std::span<DocId> docs) const {
  switch (kind) {
    case Kind::all:
      for (auto child = children.begin(); child != children.end() && !docs.empty(); ++child) {
        docs = docs.first(child->keep(docs));
      }
      return docs.size();
    case Kind::any:
      return keep_any(*this, docs);
    case Kind::numbers:
      return keep_numbers(*this, docs);
    case Kind::entries:
      return keep_where(docs, [&](std::size_t i) {
        return negated != std::ranges::any_of((*lists)[docs[i]], [&](Ordinal entry) { return holds(ranges, entry); });
      });
    case Kind::ids:
      return keep_where(docs, [&](std::size_t i) { return holds(ranges, docs[i]); });
    case Kind::stored:
      return keep_where(docs, [&](std::size_t i) {
        return (stored != nullptr ? stored->is_null(docs[i]) : vectors->entry_of(docs[i]) == kNoEntry) == negated;
      });
    case Kind::box:
      return keep_where(docs, [&](std::size_t i) { return lies_in_box(*this, docs[i]); });
    case Kind::within:
      break;
  }
  return keep_where(docs, [&](std::size_t i) { return lies_within(*this, docs[i]); });
}

void Condition::list(std::vector<DocId>& out) const {
  if (kind == Kind::all) {
    children.front().list(out);
    return;
  }
  for (const Condition& child : children) {
    child.list(out);
  }
  for (const NumberRange range : ranges) {
    if (kind == Kind::ids) {
      out.resize(out.size() + (range.high - range.low + 1));
      std::iota(out.end() - (range.high - range.low + 1), out.end(), range.low);
    } else {
      append(out, (kind == Kind::entries ? lists->order() : *values->order()).around(range));
    }
  }
  if (nulls) {
    append(out, values->order()->nulls());
  }
  if (values != nullptr && values->moved() != nullptr) {
    values->moved()->list(out);
  }
}

const Condition* Condition::test_of(const DocValues& field) const {
  const auto tests_field = [&](const Condition& test) { return test.kind == Kind::numbers && test.values == &field; };
  if (kind != Kind::all) {
    return tests_field(*this) ? this : nullptr;
  }
  const auto found = std::ranges::find_if(children, tests_field);
  return found != children.end() ? &*found : nullptr;
}

}  // namespace freshet::index

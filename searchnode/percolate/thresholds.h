#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <vector>

#include "searchnode/query/filter.h"

namespace freshet::percolate {

/// A condition on a field whose values are integers: a price, a count or a time. Both ends are included.
struct IntegerRange {
  FieldIndex field = 0;
  std::int64_t low = std::numeric_limits<std::int64_t>::min();
  std::int64_t high = std::numeric_limits<std::int64_t>::max();

  /// Empty unless the filter is just that.
  static std::optional<IntegerRange> of(const Collection& collection, const Filter& filter);
};

/// Null if the document has none.
const Value& value_of(const Update& document, FieldIndex field);

/// The values at which a set of filters begin to pass, so that a bid that crosses none is known to concern none. The
/// collection must outlive it. Not thread-safe.
class Thresholds {
 public:
  explicit Thresholds(const Collection& collection) : collection_(collection), fields_(collection.fields.size()) {}

  // `change` is 1 to add a filter, and -1 to take it away again.
  void count(const IntegerRange& range, int change);
  void count(const Filter& filter, int change);
  /// For a filter whose values are not fixed, as with `now()`.
  void count_fields(const Filter& filter, int change);

  /// False if every filter that passes `after` also passes `before`.
  bool may_enter(const Update& before, const Update& after) const;

 private:
  using Counts = std::map<std::int64_t, std::int32_t>;
  struct Uses {
    std::int64_t ranges = 0;
    std::int64_t others = 0;
    Counts lows;
    Counts highs;
  };

  const Collection& collection_;
  std::vector<Uses> fields_;
};

}  // namespace freshet::percolate

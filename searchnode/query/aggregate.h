#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "searchnode/query/filter.h"

namespace freshet::inline query {

__extension__ using Int128 = __int128;

/// A sum that is never rounded on the way, and so is the same however its terms are spread over segments and columns.
/// It holds either integers or doubles, up to 2^31 of them.
struct ExactSum {
  /// A fixed-point number that has room for every double: 32 bits in each limb, the least first, and carries above.
  std::vector<std::int64_t> limbs = {};
  double infinite = 0;  ///< the sum of the terms that are not finite

  void add(Int128 term);
  void add(double term);
  void add(const ExactSum& other);

  Int128 integer() const;
  /// Rounded to the nearest.
  double real() const;

  bool operator==(const ExactSum&) const = default;
};

/// One number about all matching documents, as SQL's aggregates give it: nulls are passed over. Each element of an
/// array is a value, and a member has one for `sum`, `min` and `max` where it spells a number.
struct Aggregate {
  enum class Function { count, count_distinct, sum, avg, min, max };

  Function function = Function::count;
  std::optional<FieldRef> field = {};  ///< none in `count(*)`
  bool list = false;                   ///< fills `AggregateResult::values`, which merging with other columns needs

  bool operator==(const Aggregate&) const = default;
};

struct AggregateResult {
  std::uint64_t count = 0;  ///< of documents for `count`, of distinct values, or of the terms of `sum`
  ExactSum sum = {};
  Scalar extreme = {};
  std::vector<Scalar> values = {};  ///< distinct

  bool operator==(const AggregateResult&) const = default;
};

}  // namespace freshet::inline query

#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "searchnode/parse/language/literal.h"
#include "searchnode/query/aggregate.h"

namespace freshet::parse {

inline constexpr std::size_t kMaxAggregates = 64;

/// An aggregate, with the name that it has in the answer: its own text, unless `AS` gives another.
struct NamedAggregate {
  std::string name;
  Aggregate aggregate;
};

/// Reads `count(*),sum(price) AS turnover,count(distinct seller)`. Throws `ExpressionError`.
std::vector<NamedAggregate> parse_aggregates(std::string_view text, const FieldNames& names);

}  // namespace freshet::parse

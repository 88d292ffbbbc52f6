#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "searchnode/parse/language/literal.h"
#include "searchnode/query/column_query.h"

namespace freshet::parse {

inline constexpr std::size_t kMaxConditions = 1024;
/// In all the lists of one filter.
inline constexpr std::size_t kMaxListValues = 10'000;

/// Reads a condition in SQL's syntax. A blank one passes everything. Throws `ExpressionError`.
Filter parse_filter(std::string_view text, const Bindings& bindings, std::string_view label = "filter");
/// The same for a condition that names exactly one field.
Refine parse_refine(std::string_view text, const Bindings& bindings);

struct Conjunct {
  std::string_view text;
  Filter filter;
};

/// The parts of a sound filter that `AND` joins at its top. It is one part if `OR` stands there.
std::vector<Conjunct> parse_conjuncts(std::string_view text, const Bindings& bindings);

}  // namespace freshet::parse

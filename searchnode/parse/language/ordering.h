#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "common/expression/formula.h"
#include "searchnode/parse/language/literal.h"
#include "searchnode/query/column_query.h"

/// What decides the order of hits. The parsers throw `ExpressionError`.
namespace freshet::parse {

inline constexpr std::size_t kMaxSortKeys = 8;

struct Sort {
  std::vector<SortKey> keys;
  bool reads_clock = false;  ///< a formula has `now()`
};

/// Reads `price:asc,location(48.1,11.6):asc,(price * $rate):asc,_score:desc`. A blank text gives no keys.
Sort parse_sort(std::string_view text, const Bindings& bindings);

/// Reads the name of a field that gives each document one value.
NamedField parse_group_by(std::string_view text, const FieldNames& names);

/// For the `$name` of a formula. `bindings` must outlive it.
expression::ParameterReader numbers_of(const Bindings& bindings);
bool reads_clock(const expression::Formula& formula);
/// The formula as the index evaluates it. This reads the conditions of its `CASE`s, and so may throw.
Boost bind_boost(const expression::Formula& formula, const Bindings& bindings);
/// The same for a formula of the config, which has no parameters and may read every field.
Boost bind_boost(const expression::Formula& formula, WallTime now);
/// Whether it reads only fields that are visible.
bool is_visible(const expression::Formula& formula, const FieldNames& names);

/// Whether its values have an order and can be told apart: all but text, json, geo, vectors and a whole attributes
/// field.
bool has_plain_values(const NamedField& field);

}  // namespace freshet::parse

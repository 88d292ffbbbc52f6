#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "common/expression/field_names.h"
#include "common/schema/update.h"

namespace freshet::expression {

inline constexpr std::size_t kMaxFormulaTerms = 256;

/// Arithmetic over a document's fields, as a boost is written. It lives here, and not in the node, so that a config's
/// boost can be checked before any node meets it.
struct Formula {
  enum class Op {
    number,
    now,
    field,
    distance,  ///< from `field` to `point`
    add,
    subtract,
    multiply,
    divide,
    power,
    negate,
    ln,
    log10,
    sqrt,
    exp,
    abs,
    least,
    greatest,
    coalesce,
    when,  ///< the first operand where `condition` is true, else the second
  };

  Op op = Op::number;
  std::vector<Formula> operands = {};
  double number = 0;
  NamedField field = {};
  GeoPoint point = {};
  std::string condition = {};  ///< a filter, unread, over the collection of `field`
};

/// Gives the number that a `$name` stands for, or NaN for null.
using ParameterReader = std::function<double(const TokenStream& tokens, const Token& name)>;

// Both throw `ExpressionError`. The result points into the collection of `names`.

Formula parse_boost(std::string_view text, const FieldNames& names, const ParameterReader& parameters = {});
/// Stops before the first token that cannot continue it.
Formula take_formula(TokenStream& tokens, const FieldNames& names, const ParameterReader& parameters);

/// Whether `CASE` comes next, and not a field of that name.
bool starts_case(TokenStream ahead);

/// Throws `ExpressionError` unless the point is on Earth.
GeoPoint checked_point(double lat, double lon);
/// Reads `latitude, longitude`.
GeoPoint take_point(TokenStream& tokens);

}  // namespace freshet::expression

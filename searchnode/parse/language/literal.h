#pragma once

#include <string>

#include "common/expression/field_names.h"
#include "common/json/json_value.h"
#include "searchnode/query/filter.h"

namespace freshet::parse {

using expression::ExpressionError;
using expression::FieldNames;
using expression::NamedField;
using expression::quote;
using expression::TokenStream;

/// What an expression may refer to.
struct Bindings {
  const FieldNames& names;
  const JsonValue* params = nullptr;  ///< an object with the values of `$name`
  WallTime now{};
};

/// A value as it was written. As in SQL, it gets its type from the field that it meets.
struct Literal {
  enum class Kind { null, boolean, number, string, time };

  Kind kind = Kind::null;
  std::string text = {};  ///< a number keeps its digits
  WallTime time{};
};

/// Reads a constant, a `$name`, or a time with intervals added and taken away. Throws `ExpressionError`.
Literal take_literal(TokenStream& tokens, const Bindings& bindings);
/// Whether a literal comes next, rather than a field.
bool starts_literal(const TokenStream& tokens);
/// The value of a `$name` token. Throws `ExpressionError`.
const JsonValue& bound_value(const TokenStream& tokens, const expression::Token& name, const Bindings& bindings);
/// Throws `ExpressionError` for an array or an object.
Literal literal_of(const JsonValue& value);

/// Where a literal lies among the values that a field can hold: at `value`, or so near it that none is in between.
struct Placed {
  enum class Side { below, at, above };

  Scalar value;
  Side side = Side::at;
};

/// Throws `ExpressionError` if the two cannot be compared. The literal must not be null.
Placed place(const NamedField& field, const Literal& literal);

FieldRef ref_of(const NamedField& field);

}  // namespace freshet::parse

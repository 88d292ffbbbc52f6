#pragma once

#include <string_view>

#include "searchnode/parse/language/literal.h"

/// The protocol's three ways to filter. Each throws `ExpressionError`.
namespace freshet::api::instantsearch {

// In these two, all entries of the array must hold, and an entry that is an array is a choice.

/// `["brand:acme", ["size:M", "size:L"], "condition:-used"]`
Filter read_facet_filters(const JsonValue& filters, const parse::FieldNames& names);
/// `["price>=10", "price:10 TO 20"]`
Filter read_numeric_filters(const JsonValue& filters, const parse::FieldNames& names);

/// `brand:acme AND (price < 10 OR NOT "ships to":"New York")`
Filter read_filter_text(std::string_view text, const parse::FieldNames& names);

}  // namespace freshet::api::instantsearch

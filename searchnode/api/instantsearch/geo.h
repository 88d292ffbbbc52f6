#pragma once

#include <string_view>

#include "searchnode/parse/language/literal.h"

/// The protocol knows one place for each document. Both functions throw `ExpressionError`.
namespace freshet::api::instantsearch {

/// The field that stands for it. `parameter` is for the message.
parse::NamedField only_geo_field(std::string_view parameter, const parse::FieldNames& names);

/// `[[47.3, 4.9, 47.4, 5.0], …]`, or the numbers with commas: two opposite corners of each box, of which any will do.
Filter read_bounding_boxes(const JsonValue& boxes, const parse::FieldNames& names);

}  // namespace freshet::api::instantsearch

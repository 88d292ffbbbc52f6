#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "searchnode/parse/language/conditions.h"

namespace freshet::api::instantsearch {

/// What the protocol calls an attribute: a field, a member such as `specifics.size`, `objectID`, or a level of a path
/// such as `category.lvl1`. Every function here throws `ExpressionError`.
struct Attribute {
  parse::NamedField field;
  std::uint32_t depth = 0;  ///< of a level: how many parts its values have
};

Attribute find_attribute(const parse::FieldNames& names, std::string_view name);

// The protocol has no unknown: a document without the attribute fails a condition, and so passes its negation.

/// Case does not count.
Filter has_value(const Attribute& attribute, std::string_view value);
Filter has_number(const Attribute& attribute, parse::Comparison comparison, std::string_view number);
Filter has_number_between(const Attribute& attribute, std::string_view low, std::string_view high);
/// True where `filter` is false or unknown. It must be one of the above.
Filter lacks(const Attribute& attribute, Filter filter);

/// A facet's value as the protocol names it. A timestamp is in seconds since 1970.
std::string value_name(const Field& field, const Scalar& value);

}  // namespace freshet::api::instantsearch

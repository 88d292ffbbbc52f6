#pragma once

#include <string_view>
#include <variant>

#include "searchnode/query/filter.h"

namespace freshet::inline query {

/// A `Scalar` whose string lies in a segment or a query.
using ScalarView = std::variant<std::monostate, std::int64_t, double, std::string_view>;

ScalarView view_of(const Scalar& scalar);
Scalar copy_of(const ScalarView& view);
inline bool is_null(const ScalarView& view) {
  return std::holds_alternative<std::monostate>(view);
}
/// As `compare` for scalars.
int compare_views(const ScalarView& a, const ScalarView& b);

}  // namespace freshet::inline query

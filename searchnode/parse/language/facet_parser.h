#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "searchnode/parse/language/literal.h"
#include "searchnode/query/column_query.h"

/// The lists of a request that name fields. The parsers throw `ExpressionError`.
namespace freshet::parse {

inline constexpr std::size_t kMaxFacets = 128;
inline constexpr std::size_t kMaxRangeBounds = 256;

/// A facet, with the name that it has in the answer.
struct NamedFacet {
  std::string name;
  FacetQuery query;
};

/// Reads `condition,category(under='A > B') AS sub,price(10,50),specifics.*`, and gives each facet the limit.
std::vector<NamedFacet> parse_facets(std::string_view text, std::uint32_t limit, const Bindings& bindings);
/// Reads `price,ends_at`.
std::vector<NamedFacet> parse_stats(std::string_view text, const FieldNames& names);
bool has_stats(const NamedField& field);

/// Reads whole fields, separated by commas, or `*` for all. The result is without repeats, in the order given. With
/// `only`, other types are refused.
std::vector<FieldIndex> parse_field_list(std::string_view label, std::string_view text, const FieldNames& names,
                                         std::optional<FieldType> only = {});

}  // namespace freshet::parse

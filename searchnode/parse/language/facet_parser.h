#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "searchnode/parse/language/literal.h"
#include "searchnode/query/column_query.h"

/// The lists of a request that name what to count. The parsers throw `ExpressionError`.
namespace freshet::parse {

inline constexpr std::size_t kMaxFacets = 128;
inline constexpr std::size_t kMaxRangeBounds = 256;
inline constexpr std::uint32_t kMaxHistogramRanges = 10'000;
inline constexpr std::uint32_t kMaxGroupValues = 1000;

/// A facet, with the name that it has in the answer.
struct NamedFacet {
  std::string name;
  FacetQuery query;
};

/// Reads `condition,category(under='A > B') AS sub,price(10,50),price(interval=25) AS steps,specifics.*`, and gives
/// each facet the limit.
std::vector<NamedFacet> parse_facets(std::string_view text, std::uint32_t limit, const Bindings& bindings);
/// Reads `price,ends_at`.
std::vector<NamedFacet> parse_stats(std::string_view label, std::string_view text, const FieldNames& names);
/// Reads `colour,specifics.size`.
std::vector<NamedFacet> parse_group_values(std::string_view text, const FieldNames& names);

/// A bucket for each whole value.
FacetQuery values_of(const NamedField& field, std::uint32_t limit);
bool has_stats(const NamedField& field);

}  // namespace freshet::parse

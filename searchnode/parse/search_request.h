#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "searchnode/parse/cursor.h"
#include "searchnode/parse/parameters.h"
#include "searchnode/parse/scoped_collection.h"
#include "searchnode/parse/search_spec.h"

/// The parameters of the search and suggest routes. The readers throw `QueryError` or `ExpressionError`.
namespace freshet::parse {

inline constexpr std::uint32_t kMaxFacetLimit = 10'000;
inline constexpr std::size_t kMaxFilters = 64;

inline constexpr std::array<std::string_view, 23> kSearchParameters{
    "q",      "operators", "search_fields",   "boost",  "like",   "match",       "typos",   "prefix",
    "filter", "params",    "include_expired", "refine", "facets", "facet_limit", "stats",   "sort",
    "limit",  "offset",    "cursor",          "total",  "fields", "highlight",   "group_by"};
inline constexpr std::array<std::string_view, 10> kSuggestParameters{
    "q", "operators", "search_fields", "match", "typos", "filter", "params", "include_expired", "refine", "limit"};

/// How a search's result is shown.
struct Presentation {
  std::size_t shown_fields = 0;          ///< of `ColumnQuery::fields`; the rest are read only to be highlighted
  std::vector<std::size_t> highlighted;  ///< positions in `ColumnQuery::fields`
  std::vector<std::string> facet_names;  ///< one for each of `ColumnQuery::facets`
  CursorOrigin origin;
};

struct SearchRequest {
  SearchSpec spec;
  Presentation presentation;
};

SearchRequest read_search(const ScopedCollection& scoped, const Parameters& parameters);

/// Reads only what decides whether a document matches, and `limit`.
SearchSpec read_matching(const ScopedCollection& scoped, const Parameters& parameters);

/// The position of `field` in `fields`, to which it is added if need be.
std::size_t place_among(std::vector<FieldIndex>& fields, FieldIndex field);

}  // namespace freshet::parse

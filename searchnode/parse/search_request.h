#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "searchnode/parse/cursor.h"
#include "searchnode/parse/explain_request.h"
#include "searchnode/parse/language/field_list.h"
#include "searchnode/parse/parameters.h"
#include "searchnode/parse/scoped_collection.h"
#include "searchnode/parse/search_spec.h"

/// The parameters of the search and suggest routes. The readers throw `QueryError` or `ExpressionError`.
namespace freshet::parse {

inline constexpr std::uint32_t kMaxFacetLimit = 10'000;
inline constexpr std::size_t kMaxFilters = 64;
inline constexpr std::uint32_t kMaxGroupHits = 100;
/// Of `limit` times `group_hits`.
inline constexpr std::uint32_t kMaxGroupHitsInPage = 10'000;

inline constexpr auto kSearchParameters = std::to_array<std::string_view>({"q",
                                                                           "operators",
                                                                           "search_fields",
                                                                           "boost",
                                                                           "like",
                                                                           "match",
                                                                           "typos",
                                                                           "prefix",
                                                                           "filter",
                                                                           "params",
                                                                           "include_expired",
                                                                           "refine",
                                                                           "facets",
                                                                           "facet_limit",
                                                                           "stats",
                                                                           "sort",
                                                                           "limit",
                                                                           "offset",
                                                                           "cursor",
                                                                           "total",
                                                                           "fields",
                                                                           "highlight",
                                                                           "group_by",
                                                                           "distinct",
                                                                           "group_hits",
                                                                           "group_stats",
                                                                           "group_values",
                                                                           "aggregates",
                                                                           "facet_query",
                                                                           "snippet",
                                                                           "explain",
                                                                           "why_not",
                                                                           "analytics",
                                                                           "rules",
                                                                           "rule_context",
                                                                           "vector",
                                                                           "vector_field",
                                                                           "semantic",
                                                                           "min_similarity",
                                                                           "exact",
                                                                           "neighbours",
                                                                           "vector_effort"});
inline constexpr auto kSuggestParameters = std::to_array<std::string_view>(
    {"q", "operators", "search_fields", "match", "typos", "filter", "params", "include_expired", "refine", "limit",
     "distinct", "popular", "rules", "rule_context"});

/// A search among the values of a facet, which columns give in full.
struct FacetSearch {
  std::size_t facet = 0;  ///< a position in `ColumnQuery::facets`
  std::string typed;
  std::uint32_t limit = 0;
};

/// How a search's result is shown. Places are positions in `ColumnQuery::fields`.
struct Presentation {
  FieldSelection shown;  ///< the first of `ColumnQuery::fields`; the rest are read only for what follows
  std::vector<std::size_t> highlighted;
  std::vector<Snippet> snippets;
  std::optional<std::size_t> group;  ///< the place of a hit's `group`, unless the scope hides it
  std::vector<FacetSearch> facet_searches;
  // One for each of the query's.
  std::vector<std::string> facet_names;
  std::vector<std::string> group_facet_names;
  std::vector<std::string> aggregate_names;
  CursorOrigin origin;
  ExplainRequest explain;
};

struct SearchRequest {
  SearchSpec spec;
  Presentation presentation;
};

SearchRequest read_search(const ScopedCollection& scoped, const Parameters& parameters);

/// Reads only what decides whether a document matches, `distinct` and `limit`. `words` take the place of `q`, and must
/// all match as they stand: none is corrected, dropped or excluded.
SearchSpec read_matching(const ScopedCollection& scoped, const Parameters& parameters,
                         std::optional<std::string_view> words = {});

}  // namespace freshet::parse

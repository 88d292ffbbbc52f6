#include "searchnode/api/instantsearch/supported.h"

#include <algorithm>
#include <array>

#include "common/expression/token_stream.h"
#include "common/runtime/near_miss.h"
#include "searchnode/parse/read_options.h"

namespace freshet::api::instantsearch {
namespace {

constexpr auto kHonoured = std::to_array<std::string_view>({"indexName",
                                                            "params",
                                                            "type",
                                                            "facet",
                                                            "facetName",
                                                            "facetQuery",
                                                            "maxFacetHits",
                                                            "query",
                                                            "queryType",
                                                            "typoTolerance",
                                                            "advancedSyntax",
                                                            "removeWordsIfNoResults",
                                                            "restrictSearchableAttributes",
                                                            "filters",
                                                            "facetFilters",
                                                            "numericFilters",
                                                            "aroundLatLng",
                                                            "aroundRadius",
                                                            "insideBoundingBox",
                                                            "distinct",
                                                            "facetingAfterDistinct",
                                                            "page",
                                                            "hitsPerPage",
                                                            "offset",
                                                            "length",
                                                            "facets",
                                                            "maxValuesPerFacet",
                                                            "sortFacetValuesBy",
                                                            "attributesToRetrieve",
                                                            "attributesToHighlight",
                                                            "attributesToSnippet",
                                                            "highlightPreTag",
                                                            "highlightPostTag",
                                                            "analytics",
                                                            "userToken",
                                                            "snippetEllipsisText",
                                                            "enableRules",
                                                            "ruleContexts"});

/// Hits and counts are the same without these: they serve analytics, or features that cannot be set up here.
constexpr auto kIgnored = std::to_array<std::string_view>(
    {"analyticsTags", "clickAnalytics", "enableABTest", "enableReRanking", "percentileComputation", "getRankingInfo",
     "responseFields", "replaceSynonymsInHighlight", "apiKey", "appId", "cacheable"});

/// These are accepted while they are empty or have the value that describes what is done anyway.
struct Neutral {
  std::string_view name;
  std::string_view value;
};

constexpr auto kNeutral = std::to_array<Neutral>({{"tagFilters", "[]"},
                                                  {"optionalFilters", "[]"},
                                                  {"optionalWords", "[]"},
                                                  {"synonyms", "true"},
                                                  {"removeStopWords", "false"},
                                                  {"removeStopWords", "true"},
                                                  {"ignorePlurals", "true"},
                                                  {"enablePersonalization", "false"},
                                                  {"aroundLatLngViaIP", "false"},
                                                  {"allowTyposOnNumericTokens", "false"},
                                                  {"restrictHighlightAndSnippetArrays", "false"}});

bool is_neutral(const JsonValue& parameter) {
  return std::ranges::any_of(kNeutral, [&](Neutral neutral) {
    return parameter.name == neutral.name && parameter.items.empty() &&
           (parameter.text.empty() || parameter.text == neutral.value);
  });
}

}  // namespace

void check_supported(const parse::Parameters& parameters) {
  for (const JsonValue& parameter : parameters.all()) {
    const auto is_in = [&](const auto& names) { return std::ranges::find(names, parameter.name) != names.end(); };
    if (is_in(kHonoured) || is_in(kIgnored) || is_in(parse::kReadOptionParameters) || parameter.is_null() ||
        is_neutral(parameter)) {
      continue;
    }
    throw QueryError("the parameter " + expression::quote(parameter.name) + " is not supported" +
                     did_you_mean(parameter.name, {kHonoured.begin(), kHonoured.end()}));
  }
}

}  // namespace freshet::api::instantsearch

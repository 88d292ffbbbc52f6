#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "searchnode/api/response/marked_text.h"
#include "searchnode/parse/language/field_list.h"
#include "searchnode/parse/parameters.h"
#include "searchnode/parse/scoped_collection.h"
#include "searchnode/parse/search_spec.h"

namespace freshet::api::instantsearch {

/// An index's name: `items`, or with an order, `items:price:asc`.
struct IndexName {
  std::string_view collection;
  std::string_view sort;
};

IndexName split_index_name(std::string_view name);

/// How a result is shown. Places are positions in `ColumnQuery::fields`.
struct ResultFormat {
  std::string index;
  std::string query;
  std::optional<std::uint32_t> page;  ///< empty if the request has `offset` and `length`
  std::uint32_t offset = 0;
  std::uint32_t length = 0;

  std::size_t shown_fields = 0;
  std::vector<std::size_t> highlighted;
  std::vector<parse::Snippet> snippets;
  Tags tags;

  std::vector<std::string> facet_names;  ///< one for each of `ColumnQuery::facets`
  std::uint32_t values_per_facet = 0;
  bool alphabetical = false;
  std::optional<TextPlan> facet_query;  ///< set in a search among the values of the one facet
};

struct IndexRequest {
  parse::SearchSpec spec;
  ResultFormat format;
};

/// Reads a search, or with `facet` a search among that facet's values. A parameter that would change results and is not
/// supported is refused by name. Throws what `query::refusing` catches.
IndexRequest read_index_request(const parse::ScopedCollection& scoped, std::string_view index,
                                std::optional<std::string_view> facet, const parse::Parameters& parameters);

}  // namespace freshet::api::instantsearch

#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "searchnode/coordinate/operation.h"

namespace freshet::api::instantsearch {

// Each of these reads and checks a JSON body, or throws `QueryError`. The operation keeps none of the views. `index`
// and `facet` are already percent-decoded.

/// `POST /1/indexes/*/queries`
std::unique_ptr<coordinate::Operation> start_queries(const parse::RequestContext& context, std::string_view body);
/// `POST /1/indexes/{index}/query`
std::unique_ptr<coordinate::Operation> start_query(const parse::RequestContext& context, std::string_view index,
                                                   std::string_view body);
/// `POST /1/indexes/{index}/facets/{facet}/query`
std::unique_ptr<coordinate::Operation> start_facet_query(const parse::RequestContext& context, std::string_view index,
                                                         std::string_view facet, std::string_view body);

/// The body of a refusal as these clients read it: a problem document that also has `message`.
std::string error_body(Problem problem, std::string_view detail);

}  // namespace freshet::api::instantsearch

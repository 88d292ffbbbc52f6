#pragma once

#include <memory>
#include <string_view>

#include "searchnode/query/operation.h"
#include "searchnode/query/query_error.h"

namespace freshet::query {

/// Where a request's parameters are. They may be in both places.
struct RequestText {
  std::string_view query_string;  ///< after the `?`, still percent-encoded
  std::string_view body;          ///< a JSON object, or empty
};

// Each of these reads and checks a request, or throws `QueryError`. The operation keeps none of the views. `collection`
// and `id` are already percent-decoded.

std::unique_ptr<Operation> start_search(const Context& context, std::string_view collection, RequestText request);
std::unique_ptr<Operation> start_suggest(const Context& context, std::string_view collection, RequestText request);
std::unique_ptr<Operation> start_document(const Context& context, std::string_view collection, std::string_view id,
                                          RequestText request);
/// `{"searches": [{"collection": "items", "q": "lamp"}, …]}` gives `{"results": […]}`.
std::unique_ptr<Operation> start_multi_search(const Context& context, RequestText request);

}  // namespace freshet::query

#pragma once

#include <string_view>

#include "searchnode/api/response/request_handler.h"
#include "searchnode/parse/parameters.h"
#include "searchnode/parse/scoped_collection.h"

/// The handlers of Freshet's own routes. Each reads its parameters, and throws what `refusing` catches.
namespace freshet::api {

HandlerPtr search_handler(parse::ScopedCollection scoped, const parse::Parameters& parameters);
/// Adds to `helpers` the handlers that must share its operation.
HandlerPtr suggest_handler(parse::ScopedCollection scoped, const parse::Parameters& parameters,
                           std::vector<HandlerPtr>& helpers);
HandlerPtr document_handler(const parse::ScopedCollection& scoped, const Key& key, const parse::Parameters& parameters);

}  // namespace freshet::api

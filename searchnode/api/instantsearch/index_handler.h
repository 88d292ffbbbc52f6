#pragma once

#include "searchnode/api/instantsearch/index_request.h"
#include "searchnode/api/response/request_handler.h"

namespace freshet::api::instantsearch {

/// Runs the request, and writes its result as the protocol has it.
HandlerPtr index_handler(parse::ScopedCollection scoped, IndexRequest request);

}  // namespace freshet::api::instantsearch

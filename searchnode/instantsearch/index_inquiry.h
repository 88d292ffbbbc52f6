#pragma once

#include "searchnode/instantsearch/index_request.h"
#include "searchnode/query/answer/inquiry.h"

namespace freshet::instantsearch {

/// Runs the request, and writes its result as the protocol has it.
query::InquiryPtr index_inquiry(query::Access access, IndexRequest request);

}  // namespace freshet::instantsearch

#pragma once

#include <string>
#include <string_view>

#include "searchnode/execute/search.h"
#include "searchnode/query/messages.h"

namespace freshet::execute {

/// Answers a request from one column. A limit of the text that is passed goes into the response, and
/// `Operation::receive` throws it.
ColumnResponsePtr serve(const ColumnRequest& request, const index::ReadView& view, Deadline deadline = {});

}  // namespace freshet::execute

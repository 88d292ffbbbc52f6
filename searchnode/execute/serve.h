#pragma once

#include <string>
#include <string_view>

#include "searchnode/execute/search.h"
#include "searchnode/query/messages.h"

namespace freshet::execute {

/// Answers a request from one column, on the calling thread. It changes nothing, so it may be tried again after it has
/// thrown `DeadlineExceeded`. A limit that is passed goes into the response, and `Operation::receive` throws it.
ColumnResponsePtr serve(const ColumnRequest& request, const index::ReadView& view,
                        TimePoint deadline = TimePoint::max());

}  // namespace freshet::execute

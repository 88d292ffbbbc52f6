#pragma once

#include <string>
#include <string_view>

#include "searchnode/query/execute/execute.h"
#include "searchnode/query/operation.h"

namespace freshet::query {

/// Answers a request from one column, on the calling thread. It changes nothing, so it may be tried again after it has
/// thrown `DeadlineExceeded`. A limit that is passed goes into the response, and `Operation::receive` throws it.
ColumnResponsePtr serve(const ColumnRequest& request, const ReadView& view, TimePoint deadline = TimePoint::max());

/// Whether the request only gathers statistics for a later one.
bool only_plans(const ColumnRequest& request);
/// The request, with what `touches` must know of one column's response to it. It can be encoded like any other.
ColumnRequestPtr watch_for(const ColumnRequest& request, const ColumnResponse& response);
/// False if the changes cannot have altered that response.
bool touches(const ChangeSet& changes, const ColumnRequest& watch);

// The form in which both go from node to node. It carries a format version but no generation: the caller sees to it
// that a request is served by the generation that it was made for. Decoding throws `FormatError`.

std::string encode_request(const ColumnRequest& request);
ColumnRequestPtr decode_request(std::string_view bytes);
std::string encode_response(const ColumnResponse& response);
ColumnResponsePtr decode_response(std::string_view bytes);

}  // namespace freshet::query

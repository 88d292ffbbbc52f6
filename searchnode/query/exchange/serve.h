#pragma once

#include <string>
#include <string_view>

#include "searchnode/query/execute/execute.h"
#include "searchnode/query/operation.h"

namespace freshet::query {

/// Answers a request from one column, on the calling thread. It changes nothing, so it may be tried again after it has
/// thrown `DeadlineExceeded`.
ColumnResponsePtr serve(const ColumnRequest& request, const ReadView& view, TimePoint deadline = TimePoint::max());

/// False if the changes cannot have altered the response to the request.
bool touches(const ChangeSet& changes, const ColumnRequest& request);

// The form in which both go from node to node. It carries a format version but no generation: the caller sees to it
// that a request is served by the generation that it was made for. Decoding throws `FormatError`.

std::string encode_request(const ColumnRequest& request);
ColumnRequestPtr decode_request(std::string_view bytes);
std::string encode_response(const ColumnResponse& response);
ColumnResponsePtr decode_response(std::string_view bytes);

}  // namespace freshet::query

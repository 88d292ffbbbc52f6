#pragma once

#include <string>
#include <string_view>
#include "searchnode/query/messages.h"

namespace freshet::inline query {

// The form in which messages go from node to node. It carries a format version but no generation: the caller sees to it
// that a request is served by the generation that it was made for. Decoding throws `FormatError`.

std::string encode_request(const ColumnRequest& request);
ColumnRequestPtr decode_request(std::string_view bytes);
std::string encode_response(const ColumnResponse& response);
ColumnResponsePtr decode_response(std::string_view bytes);

}  // namespace freshet::inline query

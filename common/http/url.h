#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace freshet::http {

using Parameters = std::vector<std::pair<std::string, std::string>>;

/// Decodes one segment of a path. Empty if a `%` is not followed by two hexadecimal digits.
std::optional<std::string> decode_segment(std::string_view segment);

/// Decodes a query string, in order, with `+` as a space. Empty on a bad `%`, as above.
std::optional<Parameters> decode_query(std::string_view query);

}  // namespace freshet::http

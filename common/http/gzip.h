#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace freshet::http {

/// Empty if the bytes are damaged. It stops after `limit + 1` bytes, by which the caller can tell that there are more.
std::optional<std::string> gunzip(std::string_view packed, std::size_t limit);

}  // namespace freshet::http

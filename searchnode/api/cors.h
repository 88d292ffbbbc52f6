#pragma once

#include <span>
#include <string>

#include "common/http/message.h"

namespace freshet::api {

/// The headers that let a page of the request's origin read the answer; none unless that origin is allowed.
http::Headers cors_headers(std::span<const std::string> origins, const http::Request& request);

/// The answer to a browser's `OPTIONS`, to which `cors_headers` must be added.
http::Response preflight(std::span<const std::string> origins, const http::Request& request, std::string_view methods);

}  // namespace freshet::api

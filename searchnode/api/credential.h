#pragma once

#include <string>

#include "common/http/message.h"
#include "searchnode/api/routes.h"

namespace freshet::api {

/// The key or token of a request; empty if it has none. It may be in the URL only where browsers leave no choice.
std::string credential_of(const http::Request& request, const Route& route);

/// The query string of a live search, without its `key`.
std::string without_key(std::string_view query);

}  // namespace freshet::api

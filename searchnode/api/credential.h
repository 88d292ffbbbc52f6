#pragma once

#include <initializer_list>
#include <string>

#include "common/http/message.h"
#include "searchnode/api/routes.h"

namespace freshet::api {

/// The key or token of a request; empty if it has none. It may be in the URL only where browsers leave no choice.
std::string credential_of(const http::Request& request, const Route& route);

/// The rest of a URL's query.
std::string without_parameters(std::string_view query, std::initializer_list<std::string_view> names);

}  // namespace freshet::api

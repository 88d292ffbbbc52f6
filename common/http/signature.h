#pragma once

#include <string_view>

#include "common/http/message.h"

namespace freshet::http {

/// Adds a header which proves that the target and the body come from one who knows the cluster's secret. The secret
/// itself is never sent. Call it last.
void sign(Request& request, std::string_view secret);

bool is_signed(const Request& request, std::string_view secret);

}  // namespace freshet::http

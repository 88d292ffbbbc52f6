#pragma once

#include "searchnode/parse/parameters.h"

namespace freshet::api::instantsearch {

/// Throws `QueryError`, naming the first parameter that is not supported, or not with its value.
void check_supported(const parse::Parameters& parameters);

}  // namespace freshet::api::instantsearch

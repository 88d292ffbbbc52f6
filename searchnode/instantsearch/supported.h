#pragma once

#include "searchnode/query/request/parameters.h"

namespace freshet::instantsearch {

/// Throws `QueryError`, naming the first parameter that is not supported, or not with its value.
void check_supported(const query::Parameters& parameters);

}  // namespace freshet::instantsearch

#pragma once

#include <span>
#include <string>
#include <vector>

#include "common/schema/schema.h"

namespace freshet {

/// What generated code and OpenAPI call each collection's documents: `OrderLinesDoc` for `order_lines`. The names are
/// distinct identifiers in TypeScript and Python.
std::vector<std::string> document_type_names(std::span<const Collection> collections);

}  // namespace freshet

#pragma once

#include <iosfwd>

#include "searchnode/index/column_state.h"

/// docs/index.md describes the format.
namespace freshet::index {

void write_checkpoint(const ColumnState& state, std::ostream& out);
/// Throws `FormatError`.
ColumnState read_checkpoint(Generation generation, Column column, std::istream& in);

}  // namespace freshet::index

#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "common/schema/side_table.h"
#include "common/schema/update.h"

/// Which column holds a document. Part of the stored format.
namespace freshet {

/// Whether a document's key alone tells its column.
inline bool is_placed_by_key(const Collection& collection, std::uint32_t columns) {
  return columns == 1 || (!collection.distinct && !is_in_every_column(collection));
}

/// Documents that share a value of the collection's `distinct` lie in one column, so that each column counts its own
/// groups and none is sent between nodes. Any other document goes by its key. `values` has one for each field.
Column column_of(const Collection& collection, std::string_view key, std::span<const Value> values,
                 std::uint32_t columns);

/// Whether a column holds a document for which `column_of` gave `home`.
inline bool holds(Column column, const Collection& collection, Column home) {
  return column == home || is_in_every_column(collection);
}

}  // namespace freshet

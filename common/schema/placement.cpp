#include "common/schema/placement.h"

#include "common/schema/keyword.h"

namespace freshet {

Column column_of(const Collection& collection, std::string_view key, std::span<const Value> values,
                 std::uint32_t columns) {
  const Value* group = collection.distinct && columns > 1 ? &values[*collection.distinct] : nullptr;
  if (const auto* number = std::get_if<std::int64_t>(group)) return column_of(integer_key(*number), columns);
  if (const auto* text = std::get_if<std::string>(group)) {
    return column_of(collection.fields[*collection.distinct].fold ? fold_keyword(*text) : *text, columns);
  }
  return column_of(key, columns);
}

}  // namespace freshet

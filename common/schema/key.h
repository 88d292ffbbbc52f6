#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/schema/schema.h"

namespace freshet {

/// A document's key, as bytes that compare in the key's own order: its parts one after the other. An integer is 8
/// bytes, big-endian with the sign bit flipped; a uuid is its 16 bytes; text is UTF-8, ended by a zero byte unless it
/// is last.
using Key = std::string;
using KeyTypes = std::span<const KeyType>;

Key integer_key(std::int64_t value);
/// The inverse of `integer_key`.
std::int64_t key_integer(std::string_view key);

/// From each part as PostgreSQL prints it. Empty if a part does not fit its type.
std::optional<Key> key_from_parts(KeyTypes types, std::span<const std::string_view> parts);
/// Each part as PostgreSQL prints it. Throws `FormatError` if `key` is not of these types.
std::vector<std::string> key_parts(KeyTypes types, std::string_view key);

/// The id that users see: the text of a single part, or of a JSON array of several, such as `[7,"blue"]`.
std::string key_to_id(KeyTypes types, std::string_view key);
/// Empty if no key of these types has that id.
std::optional<Key> key_from_id(KeyTypes types, std::string_view id);

/// The column that holds a document: XXH3-64 of the key, modulo the count. Part of the stored format.
Column column_of(std::string_view key, std::uint32_t columns);

}  // namespace freshet

#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace freshet {

inline constexpr std::size_t kMaxJsonDepth = 32;
inline constexpr std::size_t kMaxJsonValues = 200'000;

/// Parsed JSON that keeps each number's digits, so that 19.99 and 64-bit ids reach their fields unrounded.
struct JsonValue {
  enum class Kind { null, boolean, number, string, array, object };

  Kind kind = Kind::null;
  std::string text = {};              ///< a string's content, a number as it was written, `true` or `false`
  std::vector<JsonValue> items = {};  ///< an array's elements or an object's members, in order and with repeats
  std::string name = {};              ///< if this is a member of an object

  bool is_null() const { return kind == Kind::null; }
  bool is_string() const { return kind == Kind::string; }
  bool is_array() const { return kind == Kind::array; }
  bool is_object() const { return kind == Kind::object; }
  /// The first member of that name, or null.
  const JsonValue* find(std::string_view member) const;
};

/// Passes over a byte-order mark. Throws `FormatError`, with the cause and the byte at which it was found.
JsonValue parse_json(std::string_view text);

}  // namespace freshet

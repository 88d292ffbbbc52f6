#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "common/json/json_value.h"

namespace freshet {

/// Is told of a JSON text's parts, in order. A method may throw to end the reading.
class JsonVisitor {
 public:
  virtual ~JsonVisitor() = default;

  /// Of an array or an object.
  virtual void begin(JsonValue::Kind kind) = 0;
  virtual void end(JsonValue::Kind kind) = 0;
  virtual void key(std::string name) = 0;
  /// A string's content, a number as it was written, `true`, `false`, or nothing for null.
  virtual void scalar(JsonValue::Kind kind, std::string text) = 0;
};

/// Passes over a byte-order mark. Throws `FormatError`, with the cause and the byte at which it was found.
void visit_json(std::string_view text, std::size_t max_depth, JsonVisitor& visitor);

}  // namespace freshet

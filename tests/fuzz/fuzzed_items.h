#pragma once

#include "tests/support/local_columns.h"

namespace freshet::testing {

/// A few documents with a field of every type, on two columns.
inline const LocalColumns& fuzzed_items() {
  static const LocalColumns columns = [] {
    using enum FieldType;
    LocalColumns made({.name = "items",
                       .key = {KeyType::integer},
                       .fields = {{.name = "t", .type = text, .language = "en"},
                                  {.name = "k", .type = keyword, .array = true},
                                  {.name = "p", .type = path},
                                  {.name = "i", .type = integer},
                                  {.name = "d", .type = decimal, .scale = 2},
                                  {.name = "f", .type = floating},
                                  {.name = "b", .type = boolean},
                                  {.name = "w", .type = timestamp},
                                  {.name = "g", .type = geo},
                                  {.name = "a", .type = attributes},
                                  {.name = "j", .type = json}}},
                      2);
    for (std::int64_t id = 0; id < 12; ++id) {
      const std::vector<Value> values{id % 2 == 0 ? "brass lamp" : "lamp of oak",
                                      std::vector<std::string>{"a", "b"},
                                      "a > b",
                                      id,
                                      id * 99,
                                      0.5,
                                      id % 2,
                                      id << 50,
                                      GeoPoint{48, 11},
                                      R"({"a": 1, "b": ["x", true]})",
                                      "[]"};
      Update put{.key = integer_key(id)};
      for (FieldIndex field = 0; field < values.size(); ++field) {
        if (field != id) {
          put.values.push_back({field, values[field]});
        }
      }
      made.apply({put});
    }
    return made;
  }();
  return columns;
}

}  // namespace freshet::testing

#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace freshet::pg {

std::string quote_identifier(std::string_view name);
/// Right under either setting of `standard_conforming_strings`.
std::string quote_literal(std::string_view text);

/// Replaces each `{{name}}` in `sql`, in one pass. The values are SQL: quote them first.
std::string fill(std::string_view sql, std::initializer_list<std::pair<std::string_view, std::string_view>> values);

/// Builds the text of a one-dimensional array, for a parameter.
class ArrayText {
 public:
  void add(std::string_view element);
  void add_null();
  std::string str() const { return "{" + elements_ + "}"; }

 private:
  std::string elements_;
};

}  // namespace freshet::pg

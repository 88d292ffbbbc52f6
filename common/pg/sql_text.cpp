#include "common/pg/sql_text.h"

#include <algorithm>

namespace freshet::pg {
namespace {

std::string enclose(std::string_view text, char quote, std::string_view doubled) {
  std::string quoted(1, quote);
  for (const char c : text) quoted.append(doubled.find(c) == std::string_view::npos ? 1 : 2, c);
  return quoted + quote;
}

}  // namespace

std::string quote_identifier(std::string_view name) {
  return enclose(name, '"', "\"");
}

std::string quote_literal(std::string_view text) {
  return (text.find('\\') == std::string_view::npos ? "" : " E") + enclose(text, '\'', "'\\");
}

std::string fill(std::string_view sql, std::initializer_list<std::pair<std::string_view, std::string_view>> values) {
  std::string filled;
  for (std::size_t open = sql.find("{{"); open != std::string_view::npos; open = sql.find("{{")) {
    const std::string_view name = sql.substr(open + 2, sql.find("}}", open) - open - 2);
    const auto* value = std::ranges::find(values, name, [](const auto& pair) { return pair.first; });
    const bool known = value != values.end();
    filled.append(sql.substr(0, open)).append(known ? value->second : "{");
    sql.remove_prefix(std::min(sql.size(), open + (known ? name.size() + 4 : 1)));
  }
  return filled.append(sql);
}

void ArrayText::add(std::string_view element) {
  elements_ += elements_.empty() ? "\"" : ",\"";
  for (const char c : element) {
    if (c == '"' || c == '\\') elements_ += '\\';
    elements_ += c;
  }
  elements_ += '"';
}

void ArrayText::add_null() {
  elements_ += elements_.empty() ? "NULL" : ",NULL";
}

}  // namespace freshet::pg

#include "ctl/toml_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "common/json/json_writer.h"

namespace freshet::ctl {
namespace {

/// A JSON string is a TOML string too.
std::string toml_quoted(std::string_view text) {
  std::string quoted;
  JsonWriter(quoted).string(text);
  return quoted;
}

std::string without_variables(std::string text) {
  for (std::size_t at = 0; (at = text.find("${", at)) != std::string::npos; at += 3) text.insert(at, "$");
  return text;
}

}  // namespace

bool is_bare(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '-';
}

std::string toml_key(std::string_view name) {
  return std::ranges::all_of(name, is_bare) ? std::string(name) : toml_quoted(name);
}

std::string toml_value(std::string text) {
  return toml_quoted(without_variables(std::move(text)));
}

std::string toml_value(const std::vector<std::string>& texts) {
  std::vector<std::string> values;
  values.reserve(texts.size());
  for (const std::string& text : texts) values.push_back(toml_value(text));
  return fmt::format("[{}]", fmt::join(values, ", "));
}

std::string toml_lines(std::string text) {
  const bool has_control = std::ranges::any_of(text, [](unsigned char c) { return std::iscntrl(c) != 0 && c != '\n'; });
  if (has_control || text.find("'''") != std::string::npos) return toml_value(std::move(text));
  return fmt::format("'''\n{}\n'''", without_variables(std::move(text)));
}

}  // namespace freshet::ctl

#include "common/config/config_value.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <sstream>

#include "common/config/environment.h"
#include "common/json/json_writer.h"
#include "common/runtime/error.h"
#include "common/runtime/near_miss.h"
#include "common/runtime/time.h"

namespace freshet {
namespace {

constexpr std::size_t kMaxConfigBytes = 16 << 20;

const toml::node& as_node(const void* node) {
  return *static_cast<const toml::node*>(node);
}

}  // namespace

struct ConfigValue::File {
  std::string name;
  toml::table root;
};

ConfigValue ConfigValue::load(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  for (char buffer[4096]; text.size() <= kMaxConfigBytes && file;) {
    text.append(buffer, file.read(buffer, sizeof buffer).gcount());
  }
  if (text.size() > kMaxConfigBytes) throw UsageError(fmt::format("{} is over 16 MiB: is it the config?", path));
  if (!file.eof()) {
    throw UsageError(fmt::format("cannot read the config {}: {}; name it with --config", path, std::strerror(errno)));
  }
  return parse(text, path);
}

ConfigValue ConfigValue::parse(std::string_view text, const std::string& name) {
  try {
    ConfigValue root;
    root.file_ = std::make_shared<File>(File{name, toml::parse(text)});
    root.node_ = static_cast<const toml::node*>(&root.file_->root);
    return root;
  } catch (const toml::parse_error& error) {
    throw UsageError(
        fmt::format("{}:{}: this is not TOML in UTF-8: {}", name, error.source().begin.line, error.description()));
  }
}

bool ConfigValue::is_string() const {
  return *this && as_node(node_).is_string();
}

bool ConfigValue::is_table() const {
  return *this && as_node(node_).is_table();
}

bool ConfigValue::is_array() const {
  return *this && as_node(node_).is_array();
}

ConfigValue ConfigValue::operator[](std::string_view key) const {
  if (*this && !is_table()) fail_type("a table");
  const toml::node* member = *this ? as_node(node_).as_table()->get(key) : nullptr;
  return child(member, std::string(key), path_.empty() ? std::string(key) : fmt::format("{}.{}", path_, key));
}

void ConfigValue::allow_only(const std::vector<std::string_view>& keys) const {
  for (const ConfigValue& member : members()) {
    if (std::ranges::find(keys, member.key()) != keys.end()) continue;
    const std::string hint = did_you_mean(member.key(), keys);
    member.fail("unknown key" + (hint.empty() ? fmt::format("; the keys here are {}", fmt::join(keys, ", ")) : hint));
  }
}

std::vector<ConfigValue> ConfigValue::members() const {
  if (!*this) return {};
  if (!is_table()) fail_type("a table");
  std::vector<ConfigValue> members;
  for (const auto& [key, value] : *as_node(node_).as_table()) members.push_back((*this)[key.str()]);
  std::ranges::sort(members, std::less<>(),
                    [](const ConfigValue& member) { return as_node(member.node_).source().begin; });
  return members;
}

std::vector<ConfigValue> ConfigValue::elements() const {
  if (!*this) return {};
  if (!is_array()) fail_type("an array");
  std::vector<ConfigValue> elements;
  for (const toml::node& element : *as_node(node_).as_array()) {
    elements.push_back(child(&element, key_, fmt::format("{}[{}]", path_, elements.size())));
  }
  return elements;
}

std::string ConfigValue::string(const std::optional<std::string>& fallback) const {
  if (!*this && fallback) return *fallback;
  if (!is_string()) fail_type("a string in quotes");
  std::string text = as_node(node_).as_string()->get();
  for (std::size_t at = text.find("${"); at != std::string::npos; at = text.find("${", at)) {
    if (at > 0 && text[at - 1] == '$') {
      text.erase(at++, 1);
      continue;
    }
    const std::size_t close = text.find('}', at);
    if (close == std::string::npos) fail("has a ${ without a }; write $${ if it is no environment variable");
    const std::string name = text.substr(at + 2, close - at - 2);
    const std::optional<std::string> value = read_variable(name);
    if (!value) fail(fmt::format("needs the environment variable {0}, which is not set; nor is {0}_FILE", name));
    text.replace(at, close + 1 - at, *value);
    at += value->size();
  }
  return text;
}

std::vector<std::string> ConfigValue::strings() const {
  if (is_string()) return {string()};
  if (*this && !is_array()) fail_type("a string, or an array of strings");
  std::vector<std::string> strings;
  for (const ConfigValue& element : elements()) strings.push_back(element.string());
  return strings;
}

std::int64_t ConfigValue::integer(std::int64_t min, std::int64_t max, std::optional<std::int64_t> fallback) const {
  if (!*this && fallback) return *fallback;
  const auto value = *this ? as_node(node_).value_exact<std::int64_t>() : std::nullopt;
  if (!value || *value < min || *value > max) fail_type(fmt::format("a whole number from {} to {}", min, max));
  return *value;
}

double ConfigValue::number(double min, double max, std::optional<double> fallback) const {
  if (!*this && fallback) return *fallback;
  const auto value = *this ? as_node(node_).value<double>() : std::nullopt;
  if (!value || !(*value >= min && *value <= max)) fail_type(fmt::format("a number from {} to {}", min, max));
  return *value;
}

bool ConfigValue::boolean(std::optional<bool> fallback) const {
  if (!*this && fallback) return *fallback;
  const auto value = *this ? as_node(node_).value_exact<bool>() : std::nullopt;
  if (!value) fail_type("true or false");
  return *value;
}

std::chrono::milliseconds ConfigValue::duration(std::optional<std::chrono::milliseconds> fallback) const {
  if (!*this && fallback) return *fallback;
  const auto value = is_string() ? parse_duration(string()) : std::nullopt;
  if (!value || value->count() <= 0) fail_type(R"(a duration such as "250ms", "1.5s", "10m", "2h" or "1d")");
  return *value;
}

std::size_t ConfigValue::one_of(const std::vector<std::string_view>& choices,
                                std::optional<std::size_t> fallback) const {
  if (!*this && fallback) return *fallback;
  const std::string expected = fmt::format("one of \"{}\"", fmt::join(choices, "\", \""));
  if (!is_string()) fail_type(expected);
  const std::string value = string();
  const auto found = std::ranges::find(choices, value);
  if (found == choices.end()) fail(fmt::format("\"{}\" is not {}{}", value, expected, did_you_mean(value, choices)));
  return found - choices.begin();
}

std::string ConfigValue::to_toml() const {
  const auto in_quotes = [](std::string_view text) {
    std::string json;
    JsonWriter(json).string(text);
    return json;
  };
  std::vector<std::string> parts;
  if (is_table()) {
    for (const ConfigValue& member : members()) parts.push_back(in_quotes(member.key()) + " = " + member.to_toml());
    return fmt::format("{{{}}}", fmt::join(parts, ", "));
  }
  if (is_array()) {
    for (const ConfigValue& element : elements()) parts.push_back(element.to_toml());
    return fmt::format("[{}]", fmt::join(parts, ", "));
  }
  if (is_string()) {
    std::string text = string();
    for (std::size_t at = 0; (at = text.find("${", at)) != std::string::npos; at += 3) text.insert(at, "$");
    return in_quotes(text);
  }
  std::ostringstream out;
  out << toml::toml_formatter(as_node(node_));
  return out.str();
}

std::string ConfigValue::where() const {
  return line_ == 0 ? fmt::format("{}: {}", file_->name, path_) : fmt::format("{}:{}: {}", file_->name, line_, path_);
}

void ConfigValue::fail(const std::string& problem) const {
  throw UsageError(fmt::format("{}: {}", where(), problem));
}

ConfigValue ConfigValue::child(const void* node, std::string key, std::string path) const {
  ConfigValue child = *this;
  child.node_ = node;
  child.key_ = std::move(key);
  child.path_ = std::move(path);
  if (child) child.line_ = as_node(node).source().begin.line;
  return child;
}

void ConfigValue::fail_type(std::string_view expected) const {
  fail(fmt::format("{} {}", *this ? "must be" : "is missing; it must be", expected));
}

}  // namespace freshet

#include "searchnode/parse/parameters.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "common/expression/token_stream.h"
#include "common/http/url.h"
#include "common/runtime/error.h"
#include "common/runtime/near_miss.h"

namespace freshet::parse {
namespace {

using expression::quote;
using expression::same_word;

std::string_view single_value(std::string_view name, const JsonValue& value) {
  if (value.is_array() || value.is_object() || value.is_null()) {
    const char* found = value.is_array() ? "an array" : value.is_object() ? "an object" : "null";
    throw QueryError(std::string(name) + " needs a plain value where it has " + found);
  }
  return value.text;
}

[[noreturn]] void fail_value(std::string_view name, std::string_view wanted, std::string_view found,
                             std::string_view remedy = {}) {
  throw QueryError(std::string(name) + " must be " + std::string(wanted) + ", not " + quote(found) +
                   std::string(remedy));
}

}  // namespace

JsonValue read_json(std::string_view label, std::string_view text) {
  try {
    return parse_json(text);
  } catch (const FormatError& error) {
    throw QueryError(std::string(label) + " is not valid JSON: " + error.what());
  }
}

Parameters::Parameters(RequestText request) {
  if (request.body.find_first_not_of(" \t\r\n") != std::string_view::npos) {
    *this = Parameters("the body", read_json("the body", request.body));
  }
  add_query_string(request.query_string);
}

Parameters::Parameters(std::string_view label, JsonValue object) : members_(std::move(object.items)) {
  if (!object.is_object()) {
    throw QueryError(std::string(label) + " must be a JSON object");
  }
}

void Parameters::add_query_string(std::string_view query_string) {
  std::optional<http::Parameters> pairs = http::decode_query(query_string);
  if (!pairs) {
    throw QueryError("the query string has a % without two hexadecimal digits; a percent sign is written %25");
  }
  members_.reserve(members_.size() + pairs->size());
  for (auto& [name, value] : *pairs) {
    members_.push_back({.kind = JsonValue::Kind::string, .text = std::move(value), .name = std::move(name)});
  }
}

void Parameters::allow_only(std::initializer_list<std::span<const std::string_view>> lists) const {
  for (const JsonValue& member : members_) {
    const std::string_view name = member.name;
    if (std::ranges::none_of(lists, [&](auto list) { return std::ranges::find(list, name) != list.end(); })) {
      std::vector<std::string_view> known;
      for (const auto list : lists) {
        known.insert(known.end(), list.begin(), list.end());
      }
      const std::string hint = did_you_mean(name, known);
      throw QueryError(
          fmt::format("unknown parameter {}{}", quote(name),
                      hint.empty() ? fmt::format("; the parameters are {}", fmt::join(known, ", ")) : hint));
    }
  }
}

const JsonValue* Parameters::find(std::string_view name) const {
  const JsonValue* found = nullptr;
  for (const JsonValue& member : members_) {
    if (member.name == name && !member.is_null() && std::exchange(found, &member) != nullptr) {
      throw QueryError(std::string(name) + " is given more than once");
    }
  }
  return found;
}

std::optional<std::string_view> Parameters::text(std::string_view name) const {
  const JsonValue* value = find(name);
  return value != nullptr ? std::optional(single_value(name, *value)) : std::nullopt;
}

std::optional<std::string_view> Parameters::filled(std::string_view name) const {
  const std::optional<std::string_view> value = text(name);
  return value && !value->empty() ? value : std::nullopt;
}

std::optional<bool> Parameters::flag(std::string_view name) const {
  const std::optional<std::string_view> value = filled(name);
  if (!value) {
    return std::nullopt;
  }
  const bool yes = same_word(*value, "true") || *value == "1";
  if (!yes && !same_word(*value, "false") && *value != "0") {
    fail_value(name, "true or false", *value);
  }
  return yes;
}

std::optional<std::uint64_t> Parameters::count(std::string_view name, std::uint64_t most,
                                               std::string_view remedy) const {
  const std::optional<std::string_view> value = filled(name);
  if (!value) {
    return std::nullopt;
  }
  std::uint64_t number = 0;
  const char* end = value->data() + value->size();
  const auto [stop, error] = std::from_chars(value->data(), end, number);
  if (error != std::errc{} || stop != end || number > most) {
    const std::string range = most == UINT64_MAX ? "" : " from 0 to " + std::to_string(most);
    fail_value(name, "a whole number" + range, *value, remedy);
  }
  return number;
}

std::size_t Parameters::choice(std::string_view name, std::initializer_list<std::string_view> words) const {
  const std::string_view value = filled(name).value_or(*words.begin());
  const auto* found = std::ranges::find_if(words, [&](std::string_view word) { return same_word(word, value); });
  if (found == words.end()) {
    std::string wanted;
    for (const std::string_view& word : words) {
      wanted.append(wanted.empty() ? "" : &word + 1 == words.end() ? " or " : ", ").append(word);
    }
    fail_value(name, wanted, value);
  }
  return found - words.begin();
}

std::vector<std::string_view> Parameters::texts(std::string_view name) const {
  std::vector<std::string_view> values;
  for (const JsonValue& member : members_) {
    if (member.name == name && !member.is_null()) {
      for (const JsonValue& value : member.is_array() ? std::span(member.items) : std::span(&member, 1)) {
        values.push_back(single_value(name, value));
      }
    }
  }
  return values;
}

std::optional<std::string> Parameters::comma_list(std::string_view name) const {
  if (std::ranges::none_of(members_, [&](const JsonValue& one) { return one.name == name && !one.is_null(); })) {
    return std::nullopt;
  }
  std::string list;
  for (const std::string_view item : texts(name)) {
    list.append(list.empty() || item.empty() ? "" : ",").append(item);
  }
  return list;
}

}  // namespace freshet::parse

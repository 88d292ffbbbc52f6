#include "searchnode/api/response/rule_output.h"

#include <algorithm>
#include <set>

#include "searchnode/rewrite/rules.h"

namespace freshet::api {
namespace {

void write_parsed_json(JsonWriter& json, const JsonValue& value) {
  if (value.is_object()) {
    json.begin_object();
    for (const JsonValue& member : value.items) write_parsed_json(json.key(member.name), member);
    json.end_object();
  } else if (value.is_array()) {
    json.begin_array();
    for (const JsonValue& element : value.items) write_parsed_json(json, element);
    json.end_array();
  } else if (value.is_string()) {
    json.string(value.text);
  } else {
    json.raw(value.is_null() ? std::string_view("null") : value.text);
  }
}

std::string_view redirect_of(std::span<const parse::FiredRule> rules) {
  const auto found = std::ranges::find_if(rules, [](const auto& fired) { return !fired.rule->redirect.empty(); });
  return found != rules.end() ? found->rule->redirect : std::string_view();
}

std::vector<const JsonValue*> data_of(std::span<const parse::FiredRule> rules) {
  std::vector<const JsonValue*> data;
  for (const parse::FiredRule& fired : rules) {
    if (fired.rule->data) data.push_back(fired.rule->data.get());
  }
  return data;
}

}  // namespace

void write_rule_output(JsonWriter& json, std::span<const parse::FiredRule> rules) {
  if (const std::string_view url = redirect_of(rules); !url.empty()) json.key("redirect").string(url);
  const std::vector<const JsonValue*> data = data_of(rules);
  if (data.empty()) return;
  if (!data.front()->is_object()) return write_parsed_json(json.key("data"), *data.front());
  std::set<std::string_view> written;
  json.key("data").begin_object();
  for (const JsonValue* value : data) {
    for (const JsonValue& member : value->items) {
      if (value->is_object() && written.insert(member.name).second) write_parsed_json(json.key(member.name), member);
    }
  }
  json.end_object();
}

void write_rendering(JsonWriter& json, std::span<const parse::FiredRule> rules) {
  if (const std::string_view url = redirect_of(rules); !url.empty()) {
    json.key("renderingContent").begin_object().key("redirect").begin_object().key("url").string(url);
    json.end_object().end_object();
  }
  const std::vector<const JsonValue*> data = data_of(rules);
  if (data.empty()) return;
  json.key("userData").begin_array();
  for (const JsonValue* value : data) write_parsed_json(json, *value);
  json.end_array();
}

}  // namespace freshet::api

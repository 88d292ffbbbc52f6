#include "searchnode/api/response/values.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "common/schema/keyword.h"
#include "common/schema/vector.h"
#include "searchnode/index/segment/attributes.h"

namespace freshet::api {
namespace {

struct ValueWriter {
  JsonWriter& json;
  const Field& field;

  void operator()(std::monostate) const { json.null(); }
  void operator()(double number) const { json.number(number); }
  void operator()(const std::string& text) const { json.string(text); }
  void operator()(GeoPoint point) const {
    json.begin_object().key("lat").number(point.lat).key("lon").number(point.lon).end_object();
  }
  void operator()(const std::vector<std::string>& texts) const {
    json.begin_array();
    for (const std::string& text : texts) {
      json.string(text);
    }
    json.end_array();
  }
  void operator()(std::int64_t units) const {
    if (field.type == FieldType::decimal) {
      json.decimal(units, field.scale);
    } else if (field.type == FieldType::timestamp) {
      json.time(WallTime(std::chrono::microseconds(units)));
    } else if (field.type == FieldType::boolean) {
      json.boolean(units != 0);
    } else {
      json.integer(units);
    }
  }
};

/// Takes the JSON up to the next comma, colon or closing bracket that is not within a string or a nested value.
std::string_view take_json_part(std::string_view& rest) {
  std::size_t end = 0;
  for (int depth = 0; end < rest.size() && (depth > 0 || (rest[end] != ',' && rest[end] != ':' && rest[end] != '}'));
       ++end) {
    if (rest[end] == '"') {
      while (++end < rest.size() && rest[end] != '"') {
        end += rest[end] == '\\' ? 1 : 0;
      }
    } else {
      depth += rest[end] == '{' || rest[end] == '[' ? 1 : rest[end] == '}' || rest[end] == ']' ? -1 : 0;
    }
  }
  const std::string_view part = rest.substr(0, end);
  rest.remove_prefix(std::min(end + 1, rest.size()));
  return part.substr(std::min(part.find_first_not_of(' '), part.size()));
}

/// Members are copied as they stand, since a parser would limit their depth or round their numbers.
void write_chosen_members(JsonWriter& json, std::string_view object, const std::vector<std::string>& members) {
  json.begin_object();
  for (std::string_view rest = object.substr(1); rest.find('"') != std::string_view::npos;) {
    const std::string name = parse_json(take_json_part(rest)).text;
    const std::string_view value = take_json_part(rest);
    if (std::ranges::count(members, name) > 0) {
      json.key(name).raw(value);
    }
  }
  json.end_object();
}

/// Calls `write_text` within an object for each member, or within an array for each of a member's values.
void write_each_member(JsonWriter& json, std::string_view object, const TextWriter& write_text) {
  std::optional<std::string> open_array;
  json.begin_object();
  index::for_each_member(object, [&](std::string_view member, std::optional<std::string_view> text) {
    if (open_array != member) {
      if (std::exchange(open_array, text ? std::nullopt : std::optional<std::string>(member))) {
        json.end_array();
      }
      text ? json.key(member) : json.key(member).begin_array();
    }
    if (text) {
      write_text(*text);
    }
  });
  open_array ? json.end_array().end_object() : json.end_object();
}

}  // namespace

bool write_each_string(JsonWriter& json, const Field& field, const Value& value, const TextWriter& write_text) {
  if (const auto* texts = std::get_if<std::vector<std::string>>(&value)) {
    json.begin_array();
    std::ranges::for_each(*texts, write_text);
    json.end_array();
    return true;
  }
  const auto* text = std::get_if<std::string>(&value);
  if (text != nullptr) {
    field.type == FieldType::attributes ? write_each_member(json, *text, write_text) : write_text(*text);
  }
  return text != nullptr;
}

void write_value(JsonWriter& json, const Field& field, const Value& value) {
  const std::string* text = std::get_if<std::string>(&value);
  if (text != nullptr && (field.type == FieldType::attributes || field.type == FieldType::json)) {
    json.raw(*text);
  } else if (text != nullptr && field.type == FieldType::vector) {
    json.raw(fmt::format("[{}]", fmt::join(decode_vector(field, *text), ",")));
  } else {
    std::visit(ValueWriter{json, field}, value);
  }
}

void write_scalar(JsonWriter& json, const Field& field, const Scalar& value) {
  if (const auto* text = std::get_if<std::string>(&value); text != nullptr && field.is_normalized()) {
    json.string(spelling_of(*text));
  } else {
    std::visit(ValueWriter{json, field}, value);
  }
}

std::string text_of(const Field& field, const Scalar& value) {
  if (const auto* text = std::get_if<std::string>(&value)) {
    return field.is_normalized() ? std::string(spelling_of(*text)) : *text;
  }
  std::string text;
  JsonWriter json(text);
  write_scalar(json, field, value);
  std::erase(text, '"');
  return text;
}

void write_fields(JsonWriter& json, const Collection& collection, std::span<const FieldIndex> fields,
                  const std::vector<Value>& values) {
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Field& field = collection.fields[fields[i]];
    write_value(json.key(field.name), field, values.at(i));
  }
}

void write_selection(JsonWriter& json, const Collection& collection, const parse::FieldSelection& selection,
                     const std::vector<Value>& values) {
  for (std::size_t i = 0; i < selection.fields.size(); ++i) {
    const Field& field = collection.fields[selection.fields[i]];
    const auto members = selection.members.find(selection.fields[i]);
    if (const auto* object = std::get_if<std::string>(&values.at(i));
        object != nullptr && members != selection.members.end()) {
      write_chosen_members(json.key(field.name), *object, members->second);
    } else {
      write_value(json.key(field.name), field, values[i]);
    }
  }
}

}  // namespace freshet::api

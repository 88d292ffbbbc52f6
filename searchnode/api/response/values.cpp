#include "searchnode/api/response/values.h"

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

}  // namespace

void write_value(JsonWriter& json, const Field& field, const Value& value) {
  const std::string* text = std::get_if<std::string>(&value);
  if (text != nullptr && (field.type == FieldType::attributes || field.type == FieldType::json)) {
    json.raw(*text);
  } else {
    std::visit(ValueWriter{json, field}, value);
  }
}

void write_scalar(JsonWriter& json, const Field& field, const Scalar& value) {
  std::visit(ValueWriter{json, field}, value);
}

void write_fields(JsonWriter& json, const Collection& collection, std::span<const FieldIndex> fields,
                  const std::vector<Value>& values) {
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Field& field = collection.fields[fields[i]];
    write_value(json.key(field.name), field, values.at(i));
  }
}

}  // namespace freshet::api

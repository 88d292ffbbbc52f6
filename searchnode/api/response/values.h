#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "common/json/json_writer.h"
#include "searchnode/parse/language/field_list.h"
#include "searchnode/query/filter.h"

/// Fields' values as JSON.
namespace freshet::api {

void write_value(JsonWriter& json, const Field& field, const Value& value);
/// A facet's value, a bound or a group.
void write_scalar(JsonWriter& json, const Field& field, const Scalar& value);
/// The same without JSON's quotes.
std::string text_of(const Field& field, const Scalar& value);
using TextWriter = std::function<void(std::string_view)>;
/// Calls `write_text` for a string, or in the value's own shape for each element or member. False for any other value.
bool write_each_string(JsonWriter& json, const Field& field, const Value& value, const TextWriter& write_text);
/// A member for each of `fields`, whose values are the first of `values`.
void write_fields(JsonWriter& json, const Collection& collection, std::span<const FieldIndex> fields,
                  const std::vector<Value>& values);
/// The same, with only the selected members of attributes fields.
void write_selection(JsonWriter& json, const Collection& collection, const parse::FieldSelection& selection,
                     const std::vector<Value>& values);

}  // namespace freshet::api

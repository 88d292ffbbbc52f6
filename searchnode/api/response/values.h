#pragma once

#include <span>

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
/// A member for each of `fields`, whose values are the first of `values`.
void write_fields(JsonWriter& json, const Collection& collection, std::span<const FieldIndex> fields,
                  const std::vector<Value>& values);
/// The same, with only the selected members of attributes fields.
void write_selection(JsonWriter& json, const Collection& collection, const parse::FieldSelection& selection,
                     const std::vector<Value>& values);

}  // namespace freshet::api

#include "feeder/capture/source/columns.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "common/pg/sql_text.h"
#include "common/runtime/error.h"
#include "common/runtime/near_miss.h"
#include "feeder/capture/source/column_types.sql.h"

namespace freshet::capture {
namespace {

bool is_float(const SqlColumn& column) {
  return column.type == "float4" || column.type == "float8";
}

bool is_number(const SqlColumn& column) {
  return column.is_integer() || is_float(column) || column.type == "numeric" || column.type == "money";
}

bool is_instant(const SqlColumn& column) {
  return column.type == "timestamptz" || column.type == "timestamp" || column.type == "date";
}

bool is_vector(const SqlColumn& column) {
  return column.type == "vector" || column.type == "halfvec";
}

bool is_object(const SqlColumn& column) {
  return column.type == "jsonb" || column.type == "json" || column.type == "hstore" || column.category == 'C';
}

/// Empty if the column does not fit.
std::string cast_pattern(const Field& field, const SqlColumn& column) {
  if (field.ltree) {
    // A label has no dot, nor anything that an array's text would quote.
    return column.is_array() ? "pg_catalog.replace({{value}}::text, '.', ' > ')::text[]"
                             : "pg_catalog.replace({{value}}::text, '.', ' > ')";
  }
  switch (field.type) {
    case FieldType::text:
      return column.is_array() ? "pg_catalog.array_to_string({{value}}, E'\\n')" : "{{value}}::text";
    case FieldType::keyword:
    case FieldType::path:
      return column.is_array() ? "{{value}}::text[]" : "{{value}}::text";
    case FieldType::integer:
      // sum() of integers is numeric. As text, a fraction is noticed and not rounded away.
      return column.is_integer() || column.type == "numeric" ? "{{value}}::text" : "";
    case FieldType::decimal:
      return is_number(column) ? fmt::format("pg_catalog.round({{{{value}}}}::numeric, {})::text", field.scale) : "";
    case FieldType::floating:
    case FieldType::geo:
      // By way of text, the real 0.1 stays 0.1 and does not become 0.10000000149.
      if (column.type == "float4") return "{{value}}::text::float8";
      if (column.type == "money") return "{{value}}::numeric::float8";
      return is_number(column) ? "{{value}}::float8" : "";
    case FieldType::boolean:
      return column.type == "bool" ? "{{value}}::boolean" : "";
    case FieldType::timestamp:
      return is_instant(column) ? "{{value}}::timestamptz" : "";
    case FieldType::attributes:
      return is_object(column) ? "pg_catalog.to_jsonb({{value}})::text" : "";
    case FieldType::json:
      return "pg_catalog.to_jsonb({{value}})::text";
    case FieldType::vector:
      return is_vector(column) || (column.is_array() &&
                                   (column.holds("float4") || column.holds("float8") || column.holds("numeric") ||
                                    column.holds("int2") || column.holds("int4") || column.holds("int8")))
                 ? "{{value}}::real[]"
                 : "";
  }
  return "";
}

std::string as_sql_reads_it(std::string_view name) {
  if (name.size() > 2 && name.front() == '"' && name.back() == '"') return std::string(name.substr(1, name.size() - 2));
  std::string folded(name);
  for (char& c : folded) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return folded;
}

}  // namespace

KeyType SqlColumn::key_type() const {
  if (is_integer()) return KeyType::integer;
  return type == "uuid" ? KeyType::uuid : KeyType::text;
}

std::vector<SqlColumn> describe_columns(pg::Connection& connection, std::string_view query,
                                        std::vector<pg::Param> params) {
  const pg::Result shape =
      connection.exec(fmt::format("select * from {} s limit 0", subquery(query)), std::move(params));
  pg::ArrayText oids;
  for (int i = 0; i < shape.columns(); ++i) oids.add(std::to_string(shape.column_type(i)));
  std::vector<SqlColumn> columns;
  for (const pg::Row& type : connection.exec(embedded::feeder_capture_source_column_types_sql, {oids.str()})) {
    const std::string_view name = shape.column_name(static_cast<int>(columns.size()));
    columns.push_back({std::string(name), type.text(0), type.text(1), type.view(2).front()});
  }
  return columns;
}

const SqlColumn& find_column(const std::vector<SqlColumn>& columns, std::string_view name, std::string_view owner) {
  for (const std::string& spelling : {std::string(name), as_sql_reads_it(name)}) {
    const auto count = std::ranges::count(columns, spelling, &SqlColumn::name);
    if (count == 1) return *std::ranges::find(columns, spelling, &SqlColumn::name);
    if (count > 1) {
      throw UsageError(fmt::format("{} has {} columns named \"{}\"; rename the others with AS", owner, count, name));
    }
  }
  std::vector<std::string_view> names;
  names.reserve(columns.size());
  for (const SqlColumn& column : columns) names.push_back(column.name);
  throw UsageError(fmt::format("{} has no column \"{}\"{}", owner, name, did_you_mean(name, names)));
}

std::string subquery(std::string_view query) {
  return fmt::format("({}\n)", query);
}

FieldType natural_type(const SqlColumn& column) {
  if (column.is_integer()) return FieldType::integer;
  if (is_float(column) || column.type == "interval") return FieldType::floating;
  if (is_number(column)) return FieldType::decimal;
  if (is_instant(column)) return FieldType::timestamp;
  if (is_object(column)) return FieldType::json;
  if (is_vector(column)) return FieldType::vector;
  if (column.type == "bool") return FieldType::boolean;
  return column.category == 'S' && column.type != "bpchar" ? FieldType::text : FieldType::keyword;
}

std::string field_expression(const Field& field, const SqlColumn& column) {
  const bool in_seconds =
      column.type == "interval" &&
      (field.type == FieldType::integer || field.type == FieldType::decimal || field.type == FieldType::floating);
  const std::string pattern = cast_pattern(field, in_seconds ? SqlColumn{.type = "numeric"} : column);
  if (pattern.empty()) {
    throw UsageError(fmt::format(
        R"(field "{}" has the type {}, but column "{}" is {}; make the field "{}", or cast the column in `source`)",
        field.name, name_of(field.type), column.name, column.type_sql, name_of(natural_type(column))));
  }
  const std::string value = "s." + pg::quote_identifier(column.name);
  return pg::fill(pattern, {{"value", in_seconds ? "extract(epoch from " + value + ")::numeric" : value}});
}

}  // namespace freshet::capture

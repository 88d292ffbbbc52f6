#include "feeder/capture/source/document.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <boost/endian/conversion.hpp>
#include <cmath>

#include "common/pg/binary.h"
#include "common/runtime/error.h"
#include "common/schema/decimal.h"
#include "common/schema/vector.h"

namespace freshet::capture {
namespace {

struct UnfitValue : std::runtime_error {
  using std::runtime_error::runtime_error;
};

Value decode_scaled(std::string_view text, const Field& field) {
  if (text == "NaN") return {};
  const std::optional<ScaledDecimal> number = parse_decimal(text, field.scale);
  if (!number) throw UnfitValue(fmt::format("{:.40} does not fit 64 bits at scale {}", text, field.scale));
  if (!number->exact) throw UnfitValue(fmt::format("{:.40} is not a whole number", text));
  return number->floor;
}

Value decode_point(const pg::Row& row, int column) {
  if (row.is_null(column + 1)) return {};
  const GeoPoint point{row.real(column), row.real(column + 1)};
  if (std::isnan(point.lat) || std::isnan(point.lon)) return {};
  if (std::abs(point.lat) > 90 || std::abs(point.lon) > 180) {
    throw UnfitValue(fmt::format("latitude {} and longitude {} are not on Earth", point.lat, point.lon));
  }
  return point;
}

Value decode_strings(std::string_view array) {
  std::vector<std::string> strings;
  for (const auto& element : pg::array_elements(array)) {
    if (element) strings.emplace_back(*element);
  }
  return strings;
}

Value decode_reals(std::string_view array, const Field& field) {
  std::vector<float> numbers;
  numbers.reserve(field.dimensions);
  for (const auto& element : pg::array_elements(array)) {
    if (!element) throw UnfitValue("the vector has a null");
    numbers.push_back(boost::endian::endian_load<float, sizeof(float), boost::endian::order::big>(
        reinterpret_cast<const unsigned char*>(element->data())));
  }
  if (const std::string problem = vector_problem(field, numbers); !problem.empty()) {
    throw UnfitValue("the vector " + problem);
  }
  return encode_vector(field, numbers);
}

Value decode_value(const Field& field, const pg::Row& row, int column) {
  if (row.is_null(column)) return {};
  const std::string_view bytes = row.view(column);
  switch (field.type) {
    case FieldType::integer:
    case FieldType::decimal:
      return decode_scaled(bytes, field);
    case FieldType::floating:
      return std::isnan(row.real(column)) ? Value() : Value(row.real(column));
    case FieldType::boolean:
      return std::int64_t{row.boolean(column)};
    case FieldType::timestamp:
      if (const auto time = pg::from_postgres_time(row.integer(column))) return time->time_since_epoch().count();
      throw UnfitValue("the time is too far in the future");
    case FieldType::geo:
      return decode_point(row, column);
    case FieldType::vector:
      return decode_reals(bytes, field);
    case FieldType::attributes:
      if (bytes == "null") return {};
      if (!bytes.starts_with('{')) throw UnfitValue("the JSON value is not an object");
      return std::string(bytes);
    default:
      return field.array ? decode_strings(bytes) : std::string(bytes);
  }
}

}  // namespace

std::vector<Key> take_postponed(std::vector<Document>& documents) {
  const auto is_postponed = [](const Document& document) { return document.state == Document::State::postponed; };
  std::vector<Key> keys;
  for (const Document& document : documents) {
    if (is_postponed(document)) keys.push_back(document.key);
  }
  std::erase_if(documents, is_postponed);
  return keys;
}

std::size_t text_bytes(const std::vector<Document>& documents) {
  std::size_t bytes = 0;
  for (const Document& document : documents) {
    for (const Value& value : document.values) {
      if (const auto* text = std::get_if<std::string>(&value)) bytes += text->size();
      if (const auto* texts = std::get_if<std::vector<std::string>>(&value)) {
        for (const std::string& element : *texts) bytes += element.size();
      }
    }
  }
  return bytes;
}

Key decode_key(const Collection& collection, const pg::Row& row) {
  boost::container::small_vector<std::string_view, 4> parts;
  for (int i = 0; i < std::ssize(collection.key); ++i) parts.push_back(row.view(i));
  std::optional<Key> key = key_from_parts(collection.key, {parts.data(), parts.size()});
  if (!key) throw FormatError(fmt::format("a key of collection {} has changed its type", collection.name));
  return std::move(*key);
}

Document decode_row(const Collection& collection, const pg::Row& row) {
  Document document{decode_key(collection, row)};
  const auto unfit = [&](std::string problem) {
    return Document{std::move(document.key), Document::State::unfit, {}, std::move(problem)};
  };
  document.values.reserve(collection.fields.size());
  int column = static_cast<int>(collection.key.size());
  for (const Field& field : collection.fields) {
    try {
      const std::string_view bytes = row.view(column);
      const bool is_unembedded = !field.from.empty() && !bytes.empty() && bytes.front() != '\0';
      if (is_unembedded) document.unembedded.emplace_back(document.values.size(), bytes);
      document.values.push_back(is_unembedded ? Value() : decode_value(field, row, column));
    } catch (const UnfitValue& error) {
      return unfit(fmt::format("field \"{}\": {}", field.name, error.what()));
    }
    column += field.type == FieldType::geo ? 2 : 1;
  }
  const std::size_t bytes = document.key.size() + row.integer(column);
  if (bytes > kMaxRowBytes) return unfit(fmt::format("it has {} bytes; the limit is {}", bytes, kMaxRowBytes));
  if (row.boolean(column + 1)) return {std::move(document.key), Document::State::postponed, {}, {}, bytes};
  return document;
}

}  // namespace freshet::capture

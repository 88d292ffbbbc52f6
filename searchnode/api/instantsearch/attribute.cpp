#include "searchnode/api/instantsearch/attribute.h"

#include <charconv>
#include <utility>

#include "common/schema/decimal.h"
#include "searchnode/api/response/values.h"

namespace freshet::api::instantsearch {
namespace {

using parse::Literal;

constexpr int kMicrosecondDigits = 6;

Literal number_literal(const Attribute& attribute, std::string_view number) {
  if (!attribute.field.is(FieldType::timestamp)) {
    return {Literal::Kind::number, std::string(number)};
  }
  const std::optional<ScaledDecimal> micros = parse_decimal(number, kMicrosecondDigits);
  if (!micros) {
    throw parse::ExpressionError(attribute.field.describe() + " takes seconds since 1970, not " + parse::quote(number));
  }
  return {.kind = Literal::Kind::time, .time = WallTime(std::chrono::microseconds(micros->floor))};
}

Filter in_any_case(Filter test, const parse::NamedField& field) {
  if (field.member || field.is(FieldType::path) || (field.is(FieldType::keyword) && !field.field().fold)) {
    test.ignore_case();
  }
  return test;
}

}  // namespace

Attribute find_attribute(const parse::FieldNames& names, std::string_view name) {
  constexpr std::string_view kLevel = ".lvl";
  if (const std::size_t at = name.rfind(kLevel); at != std::string_view::npos) {
    std::uint8_t level = 0;
    const char* end = name.data() + name.size();
    const auto [stop, error] = std::from_chars(name.data() + at + kLevel.size(), end, level);
    if (error == std::errc{} && stop == end) {
      if (parse::NamedField path = names.find(name.substr(0, at)); path.is(FieldType::path)) {
        return {std::move(path), level + 1U};
      }
    }
  }
  return {names.find(name == "objectID" ? "_id" : name)};
}

Filter has_value(const Attribute& attribute, std::string_view value) {
  const Literal text{Literal::Kind::string, std::string(value)};
  if (attribute.depth > 0) {
    return in_any_case(parse::is_under(attribute.field, text), attribute.field);
  }
  const bool seconds = attribute.field.is(FieldType::timestamp) && parse_decimal(value, kMicrosecondDigits);
  return in_any_case(
      parse::compares(attribute.field, parse::Comparison::equal, seconds ? number_literal(attribute, value) : text),
      attribute.field);
}

Filter has_number(const Attribute& attribute, parse::Comparison comparison, std::string_view number) {
  return parse::compares(attribute.field, comparison, number_literal(attribute, number));
}

Filter has_number_between(const Attribute& attribute, std::string_view low, std::string_view high) {
  return parse::is_between(attribute.field, number_literal(attribute, low), number_literal(attribute, high));
}

Filter lacks(const Attribute& attribute, Filter filter) {
  return parse::disjunction(parse::negation(std::move(filter)), parse::is_null(attribute.field));
}

std::string value_name(const Field& field, const Scalar& value) {
  std::string name;
  const bool time = field.type == FieldType::timestamp;
  if (time) {
    append_decimal(name, std::get<std::int64_t>(value), kMicrosecondDigits);
  } else {
    name = text_of(field, value);
  }
  // Widgets compare names with the numbers of hits, which JavaScript prints without zeros at the end.
  if (time || (field.type == FieldType::decimal && field.scale > 0)) {
    name.erase(name.find_last_not_of('0') + 1);
    name.erase(name.find_last_not_of('.') + 1);
  }
  return name;
}

}  // namespace freshet::api::instantsearch

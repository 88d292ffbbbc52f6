#include "searchnode/api/instantsearch/geo.h"

#include <string>
#include <utility>

#include "common/expression/formula.h"
#include "searchnode/parse/language/comma_list.h"
#include "searchnode/parse/language/conditions.h"
#include "searchnode/parse/language/filter_parser.h"

namespace freshet::api::instantsearch {
namespace {

void append_flattened(const JsonValue& value, std::string& text) {
  text.append(text.empty() || value.text.empty() ? "" : ",").append(value.text);
  for (const JsonValue& item : value.items) {
    append_flattened(item, text);
  }
}

}  // namespace

parse::NamedField only_geo_field(std::string_view parameter, const parse::FieldNames& names) {
  std::vector<FieldIndex> fields = names.all();
  std::erase_if(fields, [&](FieldIndex field) { return names.collection().fields[field].type != FieldType::geo; });
  if (fields.size() != 1) {
    throw parse::ExpressionError(std::string(parameter) + " needs a collection with exactly one geo field");
  }
  return {&names.collection(), fields[0]};
}

Filter read_bounding_boxes(const JsonValue& boxes, const parse::FieldNames& names) {
  std::string text;
  append_flattened(boxes, text);
  expression::TokenStream tokens("insideBoundingBox", text);
  Filter any = text.empty() ? Filter{} : parse::never();
  parse::take_comma_list(tokens, [&](const expression::Token& start) {
    const GeoPoint one = expression::take_point(tokens);
    tokens.expect(",");
    const GeoPoint other = expression::take_point(tokens);
    if (any.children.size() == parse::kMaxConditions) {
      tokens.fail(start, "more than " + std::to_string(parse::kMaxConditions) + " boxes");
    }
    const parse::NamedField field = only_geo_field("insideBoundingBox", names);
    any.children.push_back(one.lon <= other.lon ? parse::is_in_box(field, one, other)
                                                : parse::is_in_box(field, other, one));
  });
  return any;
}

}  // namespace freshet::api::instantsearch

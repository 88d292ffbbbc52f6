#include "searchnode/api/openapi.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/json/json_writer.h"
#include "common/schema/side_table.h"
#include "common/schema/type_names.h"
#include "searchnode/api/openapi.json.h"

namespace freshet::api {
namespace {

constexpr std::string_view kUntypedDocument = R"("Document": {"type": "object"})";

std::string_view single_value_schema(FieldType type) {
  switch (type) {
    case FieldType::text:
    case FieldType::keyword:
    case FieldType::path:
      return R"({"type":["string","null"]})";
    case FieldType::integer:
      return R"({"type":["integer","null"],"format":"int64"})";
    case FieldType::decimal:
      return R"({"type":["number","null"],"format":"decimal"})";
    case FieldType::floating:
      return R"({"anyOf":[{"type":["number","null"],"format":"double"},{"enum":["Infinity","-Infinity"]}]})";
    case FieldType::boolean:
      return R"({"type":["boolean","null"]})";
    case FieldType::timestamp:
      return R"({"anyOf":[{"type":["string","null"],"format":"date-time"},{"enum":["infinity","-infinity"]}]})";
    case FieldType::geo:
      return R"({"type":["object","null"],"properties":{"lat":{"type":"number"},"lon":{"type":"number"}}})";
    case FieldType::attributes:
      return R"({"type":["object","null"]})";
    case FieldType::vector:
      return R"({"type":["array","null"],"items":{"type":"number","format":"float"}})";
    case FieldType::json:
      break;
  }
  return "{}";
}

std::vector<Collection> shown_collections(const Schema& schema, const parse::Scope& scope) {
  const auto hides = [](const std::optional<std::vector<std::string>>& shown, const std::string& name) {
    return shown && std::ranges::count(*shown, name) == 0;
  };
  std::vector<Collection> collections;
  for (const Collection& collection : schema.collections) {
    if (is_side_table(collection) || hides(scope.collections, collection.name)) continue;
    collections.push_back({.name = collection.name, .fields = collection.fields});
    std::erase_if(collections.back().fields, [&](const Field& field) { return hides(scope.fields, field.name); });
  }
  return collections;
}

/// No field is required, since `fields` can leave any out.
void write_document_schema(JsonWriter& json, const Collection& collection) {
  json.begin_object().key("description").string("A document of the collection " + collection.name);
  json.key("type").string("object").key("additionalProperties").boolean(false).key("properties").begin_object();
  for (const Field& field : collection.fields) {
    const std::string_view single = single_value_schema(field.type);
    json.key(field.name).raw(field.array ? fmt::format(R"({{"type":["array","null"],"items":{}}})", single) : single);
  }
  json.end_object().end_object();
}

}  // namespace

std::string openapi_document(const cluster::Topology& topology, const parse::Scope* scope) {
  std::string document(embedded::searchnode_api_openapi_json);
  if (!topology.serving) return document;
  const std::vector<Collection> collections =
      shown_collections(topology.serving->generation().schema, scope != nullptr ? *scope : parse::Scope{});
  if (collections.empty()) return document;

  const std::vector<std::string> names = document_type_names(collections);
  std::string members;
  JsonWriter json(members);
  json.key("Document").begin_object().key("anyOf").begin_array();
  for (const std::string& name : names) {
    json.begin_object().key("$ref").string("#/components/schemas/" + name).end_object();
  }
  json.end_array().end_object();
  for (std::size_t i = 0; i < names.size(); ++i) write_document_schema(json.key(names[i]), collections[i]);
  return document.replace(document.find(kUntypedDocument), kUntypedDocument.size(), members);
}

}  // namespace freshet::api

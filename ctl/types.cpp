#include <fmt/core.h>

#include "common/json/json_writer.h"
#include "common/runtime/error.h"
#include "common/schema/side_table.h"
#include "common/schema/type_names.h"
#include "ctl/commands.h"
#include "ctl/setup/resolve.h"
#include "feeder/capture/source/source.h"

namespace freshet::ctl {
namespace {

/// What each client makes of a value that is not null.
struct ClientTypes {
  std::string_view typescript;
  std::string_view python;
};

ClientTypes client_types(FieldType type) {
  switch (type) {
    case FieldType::text:
    case FieldType::keyword:
    case FieldType::path:
    case FieldType::timestamp:
      return {"string", "str"};
    case FieldType::integer:
      return {"freshet.Integer", "int"};
    case FieldType::decimal:
      return {"freshet.Decimal", "freshet.Number"};
    case FieldType::floating:
      return {"freshet.Float", "freshet.Float"};
    case FieldType::boolean:
      return {"boolean", "bool"};
    case FieldType::geo:
      return {"{ lat: number; lon: number }", "freshet.Point"};
    case FieldType::attributes:
      return {"Record<string, unknown>", "dict[str, typing.Any]"};
    case FieldType::vector:
      return {"number[]", "list[freshet.Number]"};
    case FieldType::json:
      break;
  }
  return {"unknown", "typing.Any"};
}

/// A JSON string is a literal in both languages.
std::string string_literal(std::string_view text) {
  std::string literal;
  JsonWriter(literal).string(text);
  return literal;
}

void print_typescript(const std::vector<Collection>& collections, const std::vector<std::string>& names) {
  fmt::print("// Written by `freshetctl types`.\n\nimport type * as freshet from \"freshet\";\n");
  for (std::size_t i = 0; i < names.size(); ++i) {
    fmt::print("\nexport interface {} {{\n", names[i]);
    for (const Field& field : collections[i].fields) {
      fmt::print("  {}{}: {}{} | null;\n", string_literal(field.name), field.type == FieldType::vector ? "?" : "",
                 client_types(field.type).typescript, field.array ? "[]" : "");
    }
    fmt::print("}}\n");
  }
  fmt::print("\nexport interface Collections {{\n");
  for (std::size_t i = 0; i < names.size(); ++i) fmt::print("  \"{}\": {};\n", collections[i].name, names[i]);
  fmt::print("}}\n");
}

void print_python(const std::vector<Collection>& collections, const std::vector<std::string>& names) {
  fmt::print("# Written by `freshetctl types`.\n\nimport typing\n\nimport freshet\n");
  for (std::size_t i = 0; i < names.size(); ++i) {
    // Unlike a class, a call takes any name for a field.
    fmt::print("\n{0} = typing.TypedDict(\n    \"{0}\",\n    {{\n", names[i]);
    for (const Field& field : collections[i].fields) {
      const std::string_view single = client_types(field.type).python;
      const std::string type = (field.array ? fmt::format("list[{}]", single) : std::string(single)) + " | None";
      fmt::print("        {}: {},\n", string_literal(field.name),
                 field.type == FieldType::vector ? fmt::format("typing.NotRequired[{}]", type) : type);
    }
    fmt::print("    }},\n)\n");
  }
}

}  // namespace

int types(const Config& config, const std::string& language) {
  if (language != "typescript" && language != "python") {
    throw UsageError(fmt::format(R"(--lang must be typescript or python, not "{}")", language));
  }
  pg::Connection primary = capture::connect_for_reading(config.primary_url(), {"freshetctl"});
  std::vector<Collection> collections = resolve(config, primary).definition.schema.collections;
  std::erase_if(collections, is_side_table);
  (language == "python" ? print_python : print_typescript)(collections, document_type_names(collections));
  return 0;
}

}  // namespace freshet::ctl

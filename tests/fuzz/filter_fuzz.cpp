// Any text in any of the request's languages gives JSON or a refusal.

#include <array>
#include <cstdint>

#include "common/json/json_writer.h"
#include "searchnode/api/instantsearch/instantsearch.h"
#include "tests/fuzz/fuzzed_items.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace freshet;
  constexpr std::size_t kNative = 8;
  constexpr auto kParameters =
      std::to_array<std::string_view>({"filter", "refine", "facets", "stats", "sort", "boost", "group_by", "fields",
                                       "filters", "facetFilters", "numericFilters", "attributesToSnippet"});
  if (size == 0) {
    return 0;
  }
  const std::size_t chosen = data[0] % kParameters.size();
  std::string body;
  JsonWriter json(body);
  json.begin_object().key(kParameters[chosen]).string({reinterpret_cast<const char*>(data + 1), size - 1});
  if (chosen < kNative) {
    json.key("params").raw(R"({"a": 1.5, "b": "a", "c": [1, null], "d": null})");
  }
  json.end_object();
  const testing::LocalColumns& items = testing::fuzzed_items();
  try {
    parse_json(chosen < kNative ? items.search_text(body)
                                : items.run(*api::instantsearch::start_query(items.context, "items", body)));
  } catch (const QueryError&) {
    return 0;
  }
  return 0;
}

#include "common/config/collection_config.h"

#include <cstdlib>

#include "tests/support/catch.h"

namespace freshet {
namespace {

std::vector<CollectionConfig> collections_in(const std::string& text) {
  return read_collections(Config(ConfigValue::parse(text, "f.toml")));
}

TEST_CASE("a table of synonyms counts against the limit on collections") {
  std::string text;
  for (std::size_t n = 0; n < kMaxCollections; ++n) {
    text += "[collections.c" + std::to_string(n) + "]\ntable = \"t\"\nfields = { title = \"text\" }\n";
  }
  CHECK(collections_in(text).size() == kMaxCollections);
  CHECK_THROWS_WITH(collections_in(text + "synonyms_from = \"select * from synonyms\""),
                    Catch::Contains("there may be 256 collections"));
}

TEST_CASE("a language is named in any usual way, and Snowball's names are stored as they are") {
  const auto [written, stored] = GENERATE(table<std::string, std::string>({{"EN", "en"},
                                                                           {"en-US", "en"},
                                                                           {"pt_BR", "pt"},
                                                                           {"English", "en"},
                                                                           {"english", "english"},
                                                                           {"ger", "ger"},
                                                                           {"nb-NO", "no"},
                                                                           {"Polish", "pl"},
                                                                           {"cs", "cs"},
                                                                           {"zh-Hant", "none"},
                                                                           {"ukr", "uk"},
                                                                           {"he-IL", "he"},
                                                                           {"None", "none"}}));
  const std::string config = "[collections.c]\ntable = 't'\nfields.a = 'text'\nlanguage = '" + written + "'";
  CHECK(collections_in(config).at(0).collection.fields.at(0).language == stored);
}

}  // namespace

TEST_CASE("the short form watches its own table, and fields are sorted by name") {
  const auto config =
      collections_in(
          "\xEF\xBB\xBF[collections.books]\r\ntable = 'books'\r\nfields = { year = 'integer', title = 'text' }\r\n")
          .at(0);
  CHECK(config.source.watches.at(0).table == "books");
  CHECK(config.collection.fields ==
        std::vector<Field>{{"title", FieldType::text, 1, "en"}, {"year", FieldType::integer}});
}

TEST_CASE("the long form takes a query, options and environment variables") {
  setenv("FRESHET_TEST_STATUS", "${active}", 1);
  const auto config = collections_in(R"(
    [collections.items]
    source = "select * from items where status = '${FRESHET_TEST_STATUS}' or tag = '$${x}';\n"
    key = "id"
    watch = [{ table = "items", key = "id" }]
    expires = "ends"
    language = "de"
    fields = { ends = "timestamp", place = { type = "geo", lat = "y", lon = "x" }, title = { type = "text", weight = 3 } }
  )")
                          .at(0);
  CHECK(config.source.query == "select * from items where status = '${active}' or tag = '${x}'");
  CHECK(config.collection.expires == 0U);
  CHECK(config.source.columns.at(1) == std::vector<std::string>{"y", "x"});
  CHECK(config.collection.fields.at(2) == Field{"title", FieldType::text, 3, "de"});
}

TEST_CASE("a mistake is reported with its line and its remedy") {
  const auto [lines, message] = GENERATE(table<std::string, std::string>({
      {"feilds = {}", R"(f.toml:3: collections.c.feilds: unknown key; did you mean "fields"?)"},
      {"fields.a = 'txet'", R"(did you mean "text"?)"},
      {"fields.a = { type = 'integer', weight = 2 }", "f.toml:3: collections.c.fields.a.weight: unknown key"},
      {"fields.a = { type = 'decimal', scale = 19 }", "must be a whole number from 0 to 18"},
      {"fields._id = 'text'", "is not _id"},
      {"fields.a = 'text'\nexpires = 'a'", "f.toml:4: collections.c.expires: \"a\" is not a timestamp field"},
      {"fields.a = 'float'\ndistinct = 'a'", "\"a\" is not an integer or keyword field"},
      {"fields.a = { type = 'keyword', collation = 'german' }", "\"german\" is no language tag"},
      {"fields.a = {type = 'keyword', weight = 2}", "has no effect without `searchable = true`"},
      {"fields.a = {type = 'keyword', searchable = true, html = true}", "html: unknown key"},
      {"language = 'klingon'", "no Snowball language"},
      {"source = 'select 1'", "either `table` or `source`"},
      {"boost = '${FRESHET_TEST_UNSET}'", "FRESHET_TEST_UNSET, which is not set"},
      {"", "f.toml:1: collections.c.fields: is missing"},
      {"[primry]", R"(f.toml:3: primry: unknown key; did you mean "primary"?)"},
      {"key = id", "f.toml:3: this is not TOML"},
  }));
  CHECK_THROWS_WITH(collections_in("[collections.c]\ntable = 't'\n" + lines), ContainsSubstring(message));
}

}  // namespace freshet

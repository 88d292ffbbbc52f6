#include "common/config/collection_config.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "common/config/alert_config.h"
#include "common/config/embedder_config.h"
#include "common/runtime/error.h"
#include "common/runtime/near_miss.h"
#include "common/schema/decimal.h"
#include "common/schema/keyword.h"
#include "common/schema/language.h"
#include "common/schema/side_table.h"
#include "common/schema/vector.h"

namespace freshet {
namespace {

constexpr std::size_t kMaxNameBytes = 63;

std::vector<ConfigValue> members_by_name(const ConfigValue& table, std::size_t limit) {
  std::vector<ConfigValue> members = table.members();
  if (members.size() > limit) table.fail(fmt::format("has {} entries; the limit is {}", members.size(), limit));
  std::ranges::sort(members, {}, &ConfigValue::key);
  return members;
}

std::string read_language(const ConfigValue& value, const std::string& fallback) {
  const std::string written = value.string(fallback);
  const std::optional<std::string> language = supported_language(written);
  if (!language) {
    value.fail(
        fmt::format(R"("{}" is no Snowball language, nor cs, he, pl or uk; write a name or code such as "german" )"
                    R"(or "de", or "none")",
                    written));
  }
  try {
    if (const DictionarySource* dictionary = dictionary_of(language_code(*language))) dictionary->file(".dic");
  } catch (const UsageError& missing) {
    value.fail(missing.what());
  }
  return *language;
}

/// The options of a field that `q` can search.
void read_search_options(const ConfigValue& options, const std::string& language, Field& field) {
  field.searchable = options["searchable"].boolean(false);
  if (!field.has_terms()) {
    for (const char* key : {"weight", "language", "infix"}) {
      if (options[key]) options[key].fail("has no effect without `searchable = true`");
    }
    return;
  }
  field.weight = options["weight"].number(0.001, 1000, 1);
  field.language = read_language(options["language"], language);
  field.infix = options["infix"].boolean(false);
  field.html = options["html"].boolean(false);
}

std::string read_collation(const ConfigValue& value) {
  std::string tag = value.string("");
  if (value && !is_collation(tag)) {
    value.fail(fmt::format(R"("{}" is no language tag that ICU knows; write one such as "de", "pt-BR" or "und")", tag));
  }
  return tag;
}

FieldType read_field_type(const ConfigValue& value) {
  std::vector<std::string_view> names;
  for (int type = 0; type <= raw(FieldType::vector); ++type) names.push_back(name_of(static_cast<FieldType>(type)));
  return static_cast<FieldType>(value.one_of(names));
}

void read_vector_options(const ConfigValue& value, Field& field) {
  if (!value.is_table()) value.fail(R"(needs its size, as in { type = "vector", dimensions = 384 })");
  value.allow_only({"type", "column", "dimensions", "metric", "quantize", "embedder", "from"});
  field.dimensions = value["dimensions"].integer(1, kMaxDimensions);
  field.metric = static_cast<Metric>(value["metric"].one_of({"cosine", "dot", "l2"}, 0));
  field.quantize = value["quantize"].boolean(field.dimensions > kMaxUnquantizedByDefault);
  field.embedder = value["embedder"].string("");
  field.from = value["from"].strings();
  if (!value["from"]) return;
  if (field.from.empty()) value["from"].fail("is empty; name the fields whose text is embedded");
  if (field.embedder.empty()) value["from"].fail("needs an `embedder`");
  if (value["column"]) value["column"].fail("cannot stand beside `from`: a vector is either read or embedded");
}

void add_field(const ConfigValue& value, const std::string& language, CollectionConfig& config) {
  const std::string& name = value.key();
  if (name.empty() || name.size() > kMaxNameBytes || name == "_id" || name == "_score" ||
      name.find_first_of(".*") != std::string::npos) {
    value.fail("a field's name has 1 to 63 bytes, no dot or star, and is not _id or _score; `column` names its source");
  }
  Field field{name, read_field_type(value.is_table() ? value["type"] : value)};
  // The short form, a bare type, has no options.
  const ConfigValue options = value.is_table() ? value : ConfigValue();
  std::vector<std::string> columns{options["column"].string(name)};
  switch (field.type) {
    case FieldType::text:
      options.allow_only({"type", "column", "weight", "language", "infix", "html"});
      break;
    case FieldType::keyword:
      options.allow_only({"type", "column", "fold", "collation", "searchable", "weight", "language", "infix"});
      field.fold = options["fold"].boolean(false);
      field.collation = read_collation(options["collation"]);
      break;
    case FieldType::path:
    case FieldType::attributes:
      options.allow_only({"type", "column", "searchable", "weight", "language", "infix"});
      break;
    case FieldType::decimal:
      options.allow_only({"type", "column", "scale"});
      field.scale = static_cast<int>(options["scale"].integer(0, kMaxScale, 2));
      break;
    case FieldType::geo:
      options.allow_only({"type", "lat", "lon"});
      columns = {options["lat"].string("lat"), options["lon"].string("lon")};
      break;
    case FieldType::vector:
      read_vector_options(value, field);
      if (!field.from.empty()) columns.clear();
      break;
    default:
      options.allow_only({"type", "column"});
  }
  read_search_options(options, language, field);
  config.collection.fields.push_back(std::move(field));
  config.source.columns.push_back(std::move(columns));
  config.source.states_fold.push_back(bool(options["fold"]));
}

/// Reads the name of a field that has one of the types.
FieldIndex read_field_name(const ConfigValue& value, const Collection& collection,
                           std::initializer_list<FieldType> types, std::string_view kind) {
  const std::string name = value.string();
  const std::optional<FieldIndex> index = collection.find_field(name);
  if (index && std::ranges::count(types, collection.fields[*index].type) > 0) return *index;
  std::vector<std::string_view> fitting;
  for (const Field& field : collection.fields) {
    if (std::ranges::count(types, field.type) > 0) fitting.push_back(field.name);
  }
  value.fail(fmt::format("\"{}\" is not {} field of this collection{}", name, kind, did_you_mean(name, fitting)));
}

/// Checks what the vector fields name, and notes the models that their vectors are of.
void link_embedders(const ConfigValue& fields, const std::vector<EmbedderConfig>& embedders, Collection& collection) {
  using enum FieldType;
  for (Field& field : collection.fields) {
    if (field.embedder.empty()) continue;
    const ConfigValue value = fields[field.name];
    const auto embedder = std::ranges::find(embedders, field.embedder, &EmbedderConfig::name);
    if (embedder == embedders.end()) {
      std::vector<std::string_view> names;
      names.reserve(embedders.size());
      for (const EmbedderConfig& other : embedders) names.push_back(other.name);
      value["embedder"].fail(
          fmt::format("there is no [embedders.{}]{}", field.embedder, did_you_mean(field.embedder, names)));
    }
    field.model = embedder->model;
    if (field.from.empty()) continue;
    field.document_prefix = embedder->document_prefix;
    for (const ConfigValue& name : value["from"].is_array() ? value["from"].elements() : std::vector{value["from"]}) {
      read_field_name(name, collection, {text, keyword, path, attributes, integer},
                      "a text, keyword, path, attributes or integer");
    }
  }
}

void read_watches(const ConfigValue& value, CollectionSource& source) {
  for (const ConfigValue& watch : value["watch"].elements()) {
    watch.allow_only({"table", "key", "columns", "affects", "rescan"});
    const bool rescan = watch["rescan"].boolean(false);
    if (rescan && (watch["key"] || watch["affects"])) watch["rescan"].fail("takes neither `key` nor `affects`");
    std::string affects = watch["affects"].string("");
    affects.erase(affects.find_last_not_of("; \t\r\n") + 1);
    source.watches.push_back(
        {watch["table"].string(), watch["key"].strings(), watch["columns"].strings(), affects, rescan});
  }
}

void read_source(const ConfigValue& value, CollectionSource& source) {
  if (bool(value["table"]) == bool(value["source"])) value.fail("needs either `table` or `source`, and not both");
  source.key = value["key"].strings();
  if (value["table"]) {
    source.table = value["table"].string();
    source.watches.push_back({source.table, source.key});
  } else {
    source.query = value["source"].string();
    // The query becomes a subquery, where the semicolon that people put after it would be an error.
    source.query.erase(source.query.find_last_not_of("; \t\r\n") + 1);
    if (source.key.empty()) value["key"].fail("is missing; name the column of `source` that identifies a document");
  }
  read_watches(value, source);
}

void check_name(const ConfigValue& value, std::string_view of) {
  const auto fits_url = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  if (value.key().empty() || value.key().size() > kMaxNameBytes || !std::ranges::all_of(value.key(), fits_url)) {
    value.fail(fmt::format("{}'s name has 1 to 63 letters, digits, hyphens and underscores", of));
  }
}

CollectionConfig read_collection(const ConfigValue& value) {
  value.allow_only({"table", "source", "key", "watch", "fields", "expires", "language", "boost", "synonyms",
                    "synonyms_from", "rules_from", "distinct", "semantic"});
  check_name(value, "a collection");
  CollectionConfig config{.collection = {.name = value.key(), .boost = value["boost"].string("")},
                          .where = value.where()};
  read_source(value, config.source);
  const std::string language = read_language(value["language"], "en");
  for (const ConfigValue& field : members_by_name(value["fields"], kMaxFields)) add_field(field, language, config);
  if (config.collection.fields.empty()) value["fields"].fail("is missing; name at least one field and its type");
  if (value["expires"]) {
    config.collection.expires =
        read_field_name(value["expires"], config.collection, {FieldType::timestamp}, "a timestamp");
  }
  if (value["distinct"]) {
    config.collection.distinct = read_field_name(value["distinct"], config.collection,
                                                 {FieldType::integer, FieldType::keyword}, "an integer or keyword");
  }
  config.collection.semantic = value["semantic"].number(0, 1, 0);
  if (config.collection.semantic > 0 &&
      std::ranges::count(config.collection.fields, FieldType::vector, &Field::type) == 0) {
    value["semantic"].fail("needs a vector field");
  }
  for (const ConfigValue& group : value["synonyms"].elements()) {
    if (group.strings().size() < 2) group.fail(R"(must list two or more synonyms, as in [["tv", "television"]])");
    config.collection.synonyms.push_back(group.strings());
  }
  return config;
}

/// Only the primary can tell its key and its field.
CollectionConfig read_side_table(std::string_view kind, const ConfigValue& collection, const ConfigValue& query) {
  CollectionConfig config{.collection = {.name = side_table_name(kind, collection.key())},
                          .source = {.query = query.string()},
                          .where = query.where()};
  config.source.query.erase(config.source.query.find_last_not_of("; \t\r\n") + 1);
  if (config.source.query.empty()) query.fail("is empty; write a query, or remove the line");
  return config;
}

/// `init` leaves out the fields that the query has no column for.
CollectionConfig saved_searches_of(const AlertConfig& alert) {
  check_name(alert.table, "an alert");
  CollectionConfig config{.collection = {.name = side_table_name(kAlertsKind, alert.name)},
                          .source = {.query = alert.table["source"].string(), .key = {"id"}},
                          .where = alert.table.where()};
  config.source.query.erase(config.source.query.find_last_not_of("; \t\r\n") + 1);
  read_watches(alert.table, config.source);
  for (const std::string name : {"filter", "match", "params", "q"}) {
    config.collection.fields.push_back({name, FieldType::json});
    config.source.columns.push_back({name});
  }
  return config;
}

}  // namespace

std::vector<CollectionConfig> read_collections(const Config& config) {
  std::vector<CollectionConfig> collections;
  for (const ConfigValue& value : members_by_name(config["collections"], kMaxCollections)) {
    collections.push_back(read_collection(value));
    link_embedders(value["fields"], read_embedders(config), collections.back().collection);
  }
  const auto add = [&](CollectionConfig collection, const ConfigValue& cause) {
    if (collections.size() == kMaxCollections) {
      cause.fail(fmt::format("there may be {} collections, and each alert, synonyms_from and rules_from counts as one",
                             kMaxCollections));
    }
    collections.push_back(std::move(collection));
  };
  for (const ConfigValue& value : members_by_name(config["collections"], kMaxCollections)) {
    if (const ConfigValue from = value["synonyms_from"]) add(read_side_table(kSynonymsKind, value, from), from);
    if (const ConfigValue from = value["rules_from"]) add(read_side_table(kRulesKind, value, from), from);
  }
  for (const AlertConfig& alert : read_alerts(config)) add(saved_searches_of(alert), alert.table);
  return collections;
}

}  // namespace freshet

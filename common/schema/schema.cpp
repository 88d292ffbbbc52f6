#include "common/schema/schema.h"

#include <algorithm>
#include <array>

#include "common/proto/schema.pb.h"
#include "common/runtime/error.h"
#include "common/schema/decimal.h"
#include "common/schema/vector.h"

namespace freshet {
namespace {

constexpr std::array<std::string_view, 12> kFieldTypeNames{"text",    "keyword",    "path",    "integer",
                                                           "decimal", "float",      "boolean", "timestamp",
                                                           "geo",     "attributes", "json",    "vector"};

template <typename Item>
std::optional<std::uint32_t> position_of(const std::vector<Item>& items, std::string_view name) {
  const auto found = std::ranges::find(items, name, &Item::name);
  if (found == items.end()) return std::nullopt;
  return static_cast<std::uint32_t>(found - items.begin());
}

void require_known(bool known) {
  if (!known) throw FormatError("the stored schema is damaged, or was written by a newer Freshet");
}

void encode_vector_options(const Field& field, pb::Field& out) {
  out.set_dimensions(field.dimensions);
  out.set_metric(raw(field.metric));
  out.set_quantize(field.quantize);
  out.set_embedder(field.embedder);
  out.set_model(field.model);
  out.set_document_prefix(field.document_prefix);
  out.mutable_from()->Add(field.from.begin(), field.from.end());
}

void decode_vector_options(const pb::Field& stored, Field& field) {
  require_known((stored.dimensions() > 0) == (field.type == FieldType::vector) &&
                stored.dimensions() <= kMaxDimensions && stored.metric() <= static_cast<std::uint32_t>(Metric::l2));
  field.dimensions = stored.dimensions();
  field.metric = static_cast<Metric>(stored.metric());
  field.quantize = stored.quantize();
  field.embedder = stored.embedder();
  field.model = stored.model();
  field.document_prefix = stored.document_prefix();
  field.from.assign(stored.from().begin(), stored.from().end());
}

void encode_collection(const Collection& collection, pb::Collection& out) {
  out.set_name(collection.name);
  for (const KeyType type : collection.key) out.add_key(raw(type));
  for (const Field& field : collection.fields) {
    pb::Field& stored = *out.add_fields();
    stored.set_name(field.name);
    stored.set_type(raw(field.type));
    stored.set_weight(field.weight);
    stored.set_language(field.language);
    stored.set_scale(field.scale);
    stored.set_array(field.array);
    stored.set_fold(field.fold);
    stored.set_collation(field.collation);
    stored.set_ltree(field.ltree);
    stored.set_html(field.html);
    stored.set_infix(field.infix);
    stored.set_searchable(field.searchable);
    encode_vector_options(field, stored);
  }
  if (collection.expires) out.set_expires(*collection.expires);
  if (collection.distinct) out.set_distinct(*collection.distinct);
  out.set_boost(collection.boost);
  out.set_semantic(collection.semantic);
  for (const auto& phrases : collection.synonyms) {
    out.add_synonyms()->mutable_phrases()->Add(phrases.begin(), phrases.end());
  }
}

Collection decode_collection(const pb::Collection& stored) {
  Collection collection{.name = stored.name(), .boost = stored.boost(), .semantic = stored.semantic()};
  for (const std::uint32_t type : stored.key()) {
    require_known(type <= static_cast<std::uint32_t>(KeyType::uuid));
    collection.key.push_back(static_cast<KeyType>(type));
  }
  for (const pb::Field& field : stored.fields()) {
    require_known(field.type() < kFieldTypeNames.size() && field.scale() <= kMaxScale);
    collection.fields.push_back({field.name(), static_cast<FieldType>(field.type()), field.weight(), field.language(),
                                 static_cast<int>(field.scale()), field.array(), field.fold(), field.collation(),
                                 field.ltree(), field.html(), field.infix(), field.searchable()});
    decode_vector_options(field, collection.fields.back());
  }
  require_known(collection.fields.size() <= kMaxFields);
  if (stored.has_expires()) {
    require_known(stored.expires() < collection.fields.size());
    collection.expires = stored.expires();
  }
  if (stored.has_distinct()) {
    require_known(stored.distinct() < collection.fields.size());
    collection.distinct = stored.distinct();
  }
  for (const pb::Synonyms& group : stored.synonyms()) {
    collection.synonyms.emplace_back(group.phrases().begin(), group.phrases().end());
  }
  return collection;
}

}  // namespace

std::string_view name_of(FieldType type) {
  return kFieldTypeNames.at(raw(type));
}

std::optional<FieldIndex> Collection::find_field(std::string_view field) const {
  return position_of(fields, field);
}

std::optional<CollectionIndex> Schema::find_collection(std::string_view name) const {
  return position_of(collections, name);
}

std::string encode_schema(const Schema& schema) {
  pb::Schema stored;
  for (const Collection& collection : schema.collections) encode_collection(collection, *stored.add_collections());
  return stored.SerializeAsString();
}

Schema decode_schema(std::string_view bytes) {
  pb::Schema stored;
  require_known(stored.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())));
  Schema schema;
  for (const pb::Collection& collection : stored.collections()) {
    schema.collections.push_back(decode_collection(collection));
  }
  return schema;
}

}  // namespace freshet

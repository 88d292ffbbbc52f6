#include "feeder/capture/source/definition.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/runtime/error.h"
#include "common/schema/settings.h"
#include "feeder/capture/source/definition.pb.h"

namespace freshet::capture {
namespace {

constexpr std::uint32_t kDefinitionVersion = 2;

/// A feeder that knows only version 1 derives no rules and has no `rescan`, and so must refuse what relies on either.
std::uint32_t oldest_version_for(const Definition& definition) {
  const bool needs_2 = std::ranges::any_of(definition.sources, [](const CollectionSource& source) {
    return source.watches.empty() || std::ranges::any_of(source.watches, &Watch::rescan);
  });
  return needs_2 ? 2 : 1;
}

using StoredNames = google::protobuf::RepeatedPtrField<std::string>;

void store(const std::vector<std::string>& names, StoredNames* stored) {
  stored->Add(names.begin(), names.end());
}

std::vector<std::string> load(const StoredNames& stored) {
  return {stored.begin(), stored.end()};
}

std::string encode_documents(const Definition& definition, CollectionIndex collection) {
  return encode_definition(
      {1, {{without_settings(definition.schema.collections[collection])}}, {definition.sources[collection]}});
}

}  // namespace

std::optional<CollectionIndex> find_twin(const Definition& from, const Definition& to, CollectionIndex collection) {
  const std::optional<CollectionIndex> twin = from.schema.find_collection(to.schema.collections[collection].name);
  return twin && encode_documents(from, *twin) == encode_documents(to, collection) ? twin : std::nullopt;
}

bool has_same_documents(const Definition& a, const Definition& b) {
  if (a.columns != b.columns || a.sources.size() != b.sources.size()) return false;
  for (CollectionIndex i = 0; i < b.sources.size(); ++i) {
    if (find_twin(a, b, i) != i) return false;
  }
  return true;
}

std::string encode_definition(const Definition& definition) {
  pb::Definition stored;
  stored.set_version(oldest_version_for(definition));
  stored.set_columns(definition.columns);
  stored.set_schema(encode_schema(definition.schema));
  for (const CollectionSource& source : definition.sources) {
    pb::Definition::Source& stored_source = *stored.add_sources();
    stored_source.set_query(source.query);
    store(source.key, stored_source.mutable_key());
    for (const auto& columns : source.columns) store(columns, stored_source.add_fields()->mutable_names());
    for (const Watch& watch : source.watches) {
      pb::Definition::Watch& stored_watch = *stored_source.add_watches();
      stored_watch.set_table(watch.table);
      store(watch.key, stored_watch.mutable_key());
      store(watch.columns, stored_watch.mutable_columns());
      stored_watch.set_affects(watch.affects);
      stored_watch.set_rescan(watch.rescan);
    }
  }
  return stored.SerializeAsString();
}

Definition decode_definition(std::string_view bytes) {
  pb::Definition stored;
  if (!stored.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    throw FormatError("the stored definition of the collections is damaged");
  }
  if (stored.version() < 1 || stored.version() > kDefinitionVersion) {
    throw FormatError(fmt::format("the collections were defined in format {}, but this build reads {}; upgrade Freshet",
                                  stored.version(), kDefinitionVersion));
  }
  Definition definition{stored.columns(), decode_schema(stored.schema())};
  for (const pb::Definition::Source& stored_source : stored.sources()) {
    CollectionSource source{.query = stored_source.query(), .key = load(stored_source.key())};
    for (const auto& field : stored_source.fields()) source.columns.push_back(load(field.names()));
    for (const auto& watch : stored_source.watches()) {
      source.watches.push_back(
          {watch.table(), load(watch.key()), load(watch.columns()), watch.affects(), watch.rescan()});
    }
    definition.sources.push_back(std::move(source));
  }
  if (definition.sources.size() != definition.schema.collections.size()) {
    throw FormatError("the stored definition does not have a source for each collection");
  }
  return definition;
}

}  // namespace freshet::capture

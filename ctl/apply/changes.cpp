#include "ctl/apply/changes.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "searchnode/api/config.h"

namespace freshet::ctl {
namespace {

/// Of two collections that differ in nothing else.
std::vector<std::string> changed_settings(const Collection& from, const Collection& to) {
  std::vector<std::string> changed;
  for (std::size_t i = 0; i < to.fields.size(); ++i) {
    if (from.fields[i].weight != to.fields[i].weight) changed.push_back("the weight of " + to.fields[i].name);
  }
  if (from.boost != to.boost) changed.emplace_back("boost");
  if (from.synonyms != to.synonyms) changed.emplace_back("synonyms");
  if (from.semantic != to.semantic) changed.emplace_back("semantic");
  return changed;
}

/// The embedders that workers call for its documents, each with its model.
std::set<std::pair<std::string, std::string>> document_embedders(const Schema& schema) {
  std::set<std::pair<std::string, std::string>> embedders;
  for (const Collection& collection : schema.collections) {
    for (const Field& field : collection.fields) {
      if (!field.from.empty()) embedders.emplace(field.embedder, field.model);
    }
  }
  return embedders;
}

}  // namespace

std::vector<std::string> collection_changes(const capture::Definition& from, const capture::Definition& to) {
  std::vector<std::string> lines;
  const bool rebuilds = !capture::has_same_documents(from, to);
  if (from.columns != to.columns) lines.push_back(fmt::format("columns: go from {} to {}", from.columns, to.columns));
  for (CollectionIndex i = 0; i < to.sources.size(); ++i) {
    const Collection& collection = to.schema.collections[i];
    const std::optional<CollectionIndex> twin = capture::find_twin(from, to, i);
    if (!twin) {
      lines.push_back(fmt::format("{}: {} by a scan of the primary", collection.name,
                                  from.schema.find_collection(collection.name) ? "rebuild" : "build"));
      continue;
    }
    if (rebuilds) lines.push_back(fmt::format("{}: copy from the search DB, with no scan", collection.name));
    const std::vector<std::string> changed = changed_settings(from.schema.collections[*twin], collection);
    if (!changed.empty()) {
      lines.push_back(fmt::format("{}: change {}, with no scan", collection.name, fmt::join(changed, ", ")));
    }
  }
  for (const Collection& collection : from.schema.collections) {
    if (!to.schema.find_collection(collection.name)) lines.push_back(collection.name + ": remove");
  }
  const auto known = document_embedders(from.schema);
  for (const auto& embedder : document_embedders(to.schema)) {
    if (from.sources.empty() || known.contains(embedder)) continue;
    lines.push_back(fmt::format("embedders.{}: embed documents, once the workers are restarted", embedder.first));
  }
  return lines;
}

std::vector<std::string> access_changes(const searchdb::Settings& from, const Config& to) {
  const Config stored(ConfigValue::parse(from.config, "the applied config"));
  const std::vector<api::KeyConfig> before = api::read_keys(stored);
  const std::vector<api::KeyConfig> after = api::read_keys(to);
  std::vector<std::string> lines;
  for (const api::KeyConfig& key : after) {
    const auto old = std::ranges::find(before, key.name, &api::KeyConfig::name);
    if (old != before.end() && *old == key) continue;
    lines.push_back(fmt::format("keys.{}: {}, with no restart", key.name, old == before.end() ? "store" : "change"));
  }
  for (const api::KeyConfig& key : before) {
    if (std::ranges::count(after, key.name, &api::KeyConfig::name) == 0) {
      lines.push_back(fmt::format("keys.{}: revoke, with no restart", key.name));
    }
  }
  if (api::read_http(stored) != api::read_http(to)) lines.emplace_back("http: change, with no restart");
  return lines;
}

}  // namespace freshet::ctl

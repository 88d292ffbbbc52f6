#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/schema/schema.h"

/// A side table holds rows that steer search and are not searched themselves, such as a collection's rules. It is a
/// collection in all but that no route shows it, so it is watched, logged, audited and vouched for like any other. Its
/// name is its kind, a dot and a name from the config, which cannot have a dot: `rules.items`.
namespace freshet {

inline constexpr std::string_view kSynonymsKind = "synonyms";
inline constexpr std::string_view kRulesKind = "rules";

inline std::string side_table_name(std::string_view kind, std::string_view name) {
  return std::string(kind).append(".").append(name);
}

inline bool is_side_table(const Collection& collection) {
  return collection.name.find('.') != std::string::npos;
}

/// The name after the dot, if it is a side table of that kind.
inline std::optional<std::string_view> side_table_of(std::string_view kind, const Collection& collection) {
  const std::string_view name = collection.name;
  if (!name.starts_with(kind) || !name.substr(kind.size()).starts_with('.')) return std::nullopt;
  return name.substr(kind.size() + 1);
}

/// Any node must be able to plan a search, so each has all of these rows.
inline bool is_in_every_column(const Collection& collection) {
  return side_table_of(kSynonymsKind, collection) || side_table_of(kRulesKind, collection);
}

/// The places of a collection's synonyms and rules, as far as it has them.
inline std::vector<CollectionIndex> side_tables_of(const Schema& schema, CollectionIndex collection) {
  std::vector<CollectionIndex> tables;
  for (const std::string_view kind : {kSynonymsKind, kRulesKind}) {
    const auto table = schema.find_collection(side_table_name(kind, schema.collections[collection].name));
    if (table) tables.push_back(*table);
  }
  return tables;
}

// A document of those tables has one field: a JSON array of strings, each a row as a JSON object. Its name tells what
// the key is: the rows' primary key, or for rows that have none a hash of them, below `kRowBuckets`.
inline constexpr std::string_view kKeyedRowsField = "rows";
inline constexpr std::string_view kBucketRowsField = "bucket";
inline constexpr int kRowBuckets = 32;

/// Any change has all its documents read again, in place of a scan.
inline bool is_in_buckets(const Collection& collection) {
  return is_in_every_column(collection) && collection.fields.front().name == kBucketRowsField;
}

}  // namespace freshet

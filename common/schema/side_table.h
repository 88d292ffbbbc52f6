#pragma once

#include <optional>
#include <string>
#include <string_view>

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

}  // namespace freshet

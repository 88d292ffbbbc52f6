#pragma once

#include <string>
#include <vector>

#include "common/config/config.h"
#include "common/schema/schema.h"

namespace freshet {

/// A table whose changes may change documents.
struct Watch {
  std::string table;                 ///< as SQL would name it
  std::vector<std::string> key;      ///< its columns; empty: its primary key
  std::vector<std::string> columns;  ///< if any, an update counts only where it changes one of these or the key
  std::string affects;               ///< from its keys to document keys; empty: they are the same
  bool rescan = false;               ///< it has no key: a change has the whole collection read again

  bool operator==(const Watch&) const = default;
};

/// Where the rows of a collection come from. Either `table` or `query` is set.
struct CollectionSource {
  std::string table;
  std::string query;
  std::vector<std::string> key;  ///< empty in the short form: the table's primary key
  std::vector<Watch> watches;    ///< the hand-written ones; in the short form, the table itself
  /// For each field, the source's column; for a geo field two, latitude and longitude; none for a vector that is
  /// embedded.
  std::vector<std::vector<std::string>> columns;
  /// For each field, whether the config has `fold`. If not, the column's type decides. Only for resolving a config.
  std::vector<bool> states_fold;
};

/// `[collections.NAME]`. `Collection::key` and `Field::array` are left for the primary to tell. Collections and fields
/// are sorted by name, so that moving lines in the file changes nothing.
struct CollectionConfig {
  Collection collection;
  CollectionSource source;
  std::string where;  ///< file and line, for messages
};

/// The collections, and then their side tables.
std::vector<CollectionConfig> read_collections(const Config& config);

}  // namespace freshet

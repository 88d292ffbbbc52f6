#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "common/schema/update.h"

namespace freshet::rewrite {
class RuleSet;
class SynonymTable;
}  // namespace freshet::rewrite

namespace freshet::parse {

/// What a generation's `synonyms_from` and `rules_from` held at one moment. Immutable.
struct SideRows {
  /// Each is null if the collection has no such table.
  struct Own {
    std::shared_ptr<const rewrite::SynonymTable> synonyms;
    std::shared_ptr<const rewrite::RuleSet> rules;
  };
  struct BadRow {
    std::string id;
    std::string problem;
  };
  struct SetAside {
    std::string table;
    std::size_t count = 0;
    std::vector<BadRow> first;
  };

  std::vector<Own> of;              ///< by the collection that they are for
  std::vector<SetAside> set_aside;  ///< one for each table
};

/// Follows the documents of those side tables, each of which holds some rows, and analyses only what changes. Not
/// thread-safe.
class SideTables {
 public:
  explicit SideTables(Schema schema);
  ~SideTables();

  /// Their places in the schema.
  const std::vector<CollectionIndex>& tables() const;

  void clear(CollectionIndex table);
  /// A put or an erase. One of any other collection is passed over.
  void change(const Update& update);
  /// The same object for as long as nothing changes.
  const std::shared_ptr<const SideRows>& rows();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace freshet::parse

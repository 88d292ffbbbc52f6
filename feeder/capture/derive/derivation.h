#pragma once

#include <set>
#include <string>
#include <vector>

#include "common/config/collection_config.h"
#include "common/pg/connection.h"
#include "feeder/capture/derive/rule.h"

/// Works out a collection's `watch` from PostgreSQL's analysis of its `source`.
namespace freshet::derive {

struct Derivation {
  /// The hand-written entries, then derived ones for each table that they omit or are wrong about.
  std::vector<WatchRule> rules;
  std::vector<std::string> mistakes;  ///< a sentence for each hand-written entry that would miss changes
  std::vector<std::string> warnings;  ///< a sentence for each thing that no trigger can see

  // What its functions use, which planning the query does not show.
  std::set<std::string> relations;
  std::set<Oid> functions;

  std::set<std::string> columns;   ///< that it reads, as SQL names them: `schema.table.column`
  bool leaves_order_open = false;  ///< it may list rows without an ORDER BY, in whatever order the plan gives

  std::vector<Watch> watches() const;
};

/// `source` is as a `Definition` has it. The same catalogue gives the same rules, in the same order. Throws
/// `UsageError` if `source` reads something that can neither be watched nor known; else `pg::Error` or `FormatError`.
Derivation derive_watches(pg::Connection& primary, const CollectionSource& source);

/// Whether it is all of one table, which its one entry watches. Nothing is derived for that.
bool is_whole_table(const CollectionSource& source);

}  // namespace freshet::derive

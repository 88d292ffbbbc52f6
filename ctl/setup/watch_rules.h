#pragma once

#include <string>
#include <vector>

#include "common/config/collection_config.h"
#include "common/pg/connection.h"
#include "feeder/capture/derive/derivation.h"

namespace freshet::ctl {

/// The rules by which a collection is watched, and what its user should know about them.
struct WatchRules {
  std::string collection;
  std::string where;  ///< in the config
  derive::Derivation derivation;
  std::vector<std::string> missing_indexes = {};  ///< as `create index` statements
};

/// Derives the rules of a collection whose names are exact, and logs a warning for each that is wrong or costly.
WatchRules review_watch_rules(pg::Connection& primary, const CollectionConfig& config);

/// The rules as TOML, and the indexes that they lack, inside an SQL comment.
std::string sql_comment_of(const WatchRules& rules);

}  // namespace freshet::ctl

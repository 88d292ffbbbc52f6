#pragma once

#include <string>
#include <vector>

#include "common/config/collection_config.h"
#include "feeder/capture/derive/route.h"

namespace freshet::derive {

/// A search of a table by the values of some of its columns, which needs an index unless the table is small.
struct Lookup {
  std::string table;
  std::vector<std::string> columns;   ///< quoted where they must be
  std::vector<std::string> constant;  ///< further columns, which it compares with constants
  bool in_array = false;              ///< the one column is an array, and is searched for an element
};

/// A `watch` entry, with what there is to tell about it.
struct WatchRule {
  Watch watch;
  bool hand_written = false;
  std::string cause = {};  ///< why a derived rule has to rescan
  std::vector<Lookup> lookups = {};
};

/// The rule that follows a route.
WatchRule rule_of(const JoinGraph& graph, const KeyRoute& route);
/// The rule for an occurrence that has no route.
WatchRule rescan_rule(const TableOccurrence& occurrence, std::string cause);

}  // namespace freshet::derive

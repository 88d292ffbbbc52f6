#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/config/collection_config.h"
#include "feeder/capture/derive/links.h"

namespace freshet::derive {

/// A `watch` entry of the config, analysed as the query from its table's rows to the keys that it names.
class HandWritten {
 public:
  /// The arguments must outlive it.
  HandWritten(Catalogue& catalogue, const Watch& watch, std::size_t key_size);

  const Watch& watch() const { return watch_; }
  bool is_for(const Relation& relation) const;
  /// Whether all that it asks of a row and a document follows from `links`, which are those of `start`: then it names
  /// every document that the row bears on. An `affects` that cannot be analysed is trusted.
  bool follows_from(const JoinGraph& graph, OccurrenceId start, const Links& links) const;

 private:
  const Watch& watch_;
  JoinGraph graph_;
  std::vector<Links> cases_;  ///< it names the keys of each; empty if it is trusted
};

/// What the entries for the table of `start` would miss, as the end of a sentence about them. Empty if nothing.
/// Without `has_route`, `source` does not tell which documents a row bears on, and only the columns are checked.
std::optional<std::string> find_omission(const std::vector<HandWritten>& entries, const JoinGraph& graph,
                                         OccurrenceId start, bool has_route);

}  // namespace freshet::derive

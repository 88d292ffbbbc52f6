#pragma once

#include <span>
#include <string>
#include <vector>

#include "ctl/verify/node_reader.h"
#include "feeder/capture/source/source.h"

namespace freshet::ctl {

struct Drift {
  Key key;
  std::string what;  ///< such as "is missing" or "differs in price"
};

/// Compares one collection on the primary with nodes, while both change. A first pass compares digests, and so suspects
/// whatever was written meanwhile. A suspect has drifted only if, round after round, the primary holds the same value
/// before and after a node that has caught up shows another. The arguments of its constructor must outlive it.
class Audit {
 public:
  /// Scans the primary, and keeps each document's key and digest.
  Audit(pg::Connection& primary, const Collection& collection, const CollectionSource& source, std::uint32_t columns);

  std::size_t documents() const { return expected_.size(); }
  std::size_t unfit() const { return unfit_; }

  std::vector<Drift> compare(NodeReader& node, Column column);
  /// Those of `suspects` that have drifted.
  std::vector<Drift> confirm(NodeReader& node, std::span<const Key> suspects);

 private:
  struct Expected {
    Key key;
    std::uint64_t digest = 0;
  };
  struct Suspect;

  Xid commit_barrier();
  std::vector<Drift> confirm_batch(NodeReader& node, std::span<const Key> keys, int rounds);
  std::string describe(const Suspect& suspect) const;

  pg::Connection& primary_;
  const Collection& collection_;
  capture::Source source_;
  std::uint32_t columns_;
  std::vector<Expected> expected_;  ///< by key
  std::size_t unfit_ = 0;
};

}  // namespace freshet::ctl

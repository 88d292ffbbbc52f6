#pragma once

#include <cstdint>
#include <vector>

#include "feeder/capture/audit/node_reader.h"
#include "feeder/capture/source/source.h"

namespace freshet::ctl {

/// The key and a digest of each document that the primary holds of one collection.
class Digests {
 public:
  /// Scans the source. The collection must outlive it.
  Digests(capture::Source& source, const Collection& collection, std::uint32_t columns);

  std::size_t documents() const { return expected_.size(); }
  /// Rows that cannot be indexed: how many, and the first few.
  std::size_t unfit() const { return unfit_; }
  const std::vector<capture::Document>& unfit_sample() const { return unfit_sample_; }

  /// The keys in which the node differs as of `barrier`: drift, or whatever was written since the scan.
  std::vector<Key> suspects(audit::NodeReader& node, Xid barrier, Column column) const;

 private:
  struct Expected {
    Key key;
    std::uint64_t digest = 0;
    Column column{};
  };

  const Collection& collection_;
  std::vector<Expected> expected_;  ///< by key
  std::size_t unfit_ = 0;
  std::vector<capture::Document> unfit_sample_;
};

}  // namespace freshet::ctl

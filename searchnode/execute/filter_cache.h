#pragma once

#include <memory>
#include <string>
#include <vector>

#include "searchnode/execute/deadline.h"
#include "searchnode/execute/index_names.h"
#include "searchnode/index/filtering/selection.h"
#include "searchnode/query/filter.h"

namespace freshet::execute {

/// Finds the documents of a segment that pass some filters. Where they are many, it keeps them in the segment's cache,
/// and the next search with these filters tests only the documents that updates have touched since.
///
/// Filters that differ only in their bounds on times share an entry, since `now()` and expiry move with every search.
class FilterCache {
 public:
  /// All that it is given must outlive it.
  FilterCache(const Collection& collection, std::vector<const Filter*> filters, Deadline& deadline);

  /// The live documents that pass. The very same object, for as long as the same documents do.
  std::shared_ptr<const index::Selection> select(const Segment& segment) const;
  /// What names its entries. Another kind of entry can be named by appending to it.
  const std::string& key() const { return key_; }

 private:
  struct Entry;

  /// Moves the bounds on times to `times_`, and notes the fields.
  void take_times(Filter& filter);
  std::shared_ptr<const index::Selection> patch(const Entry& entry, const Segment& segment) const;
  std::shared_ptr<const index::Selection> build(const Segment& segment) const;
  void keep(std::shared_ptr<const index::Selection> selection, const Segment& segment) const;

  const Collection& collection_;
  std::vector<const Filter*> filters_;
  Deadline& deadline_;
  std::string key_;
  std::vector<FieldIndex> fields_;                          ///< those that the filters read
  std::vector<std::pair<FieldIndex, std::int64_t>> times_;  ///< the bounds that `key_` leaves out
};

}  // namespace freshet::execute

#pragma once

#include <span>
#include <stdexcept>

#include "searchnode/index/column_index.h"
#include "searchnode/index/lexicon.h"
#include "searchnode/query/execute/column_query.h"

namespace freshet {

class DeadlineExceeded : public std::runtime_error {
 public:
  DeadlineExceeded() : std::runtime_error("the search took longer than it was allowed to") {}
};

/// Answers on the calling thread. Throws `DeadlineExceeded` soon after the deadline.
ColumnResult execute(const ReadView& view, const ColumnQuery& query, TimePoint deadline = TimePoint::max());

/// All documents that match the query's text, filter and expiry, for a `Lexicon` to count.
Selection select(const ReadView& view, const ColumnQuery& query, TimePoint deadline = TimePoint::max());

/// The documents that some updates touched, as they were before and as they are after. Made once, it tells any number
/// of live searches whether they need to run again. Immutable.
class ChangeSet {
 public:
  /// `keys` are `ColumnIndex::changed_keys(before.next(), after.next())`.
  ChangeSet(ReadView before, ReadView after, std::span<const ChangedKey> keys);

  /// False if no touched document matches the query's text and filter, before or after.
  bool touches(const ColumnQuery& query) const;
  /// A finer test. `last` is the last hit that the query had before, if it filled its limit. False if no touched match
  /// stands at or before it, before or after, and neither the total nor a facet can have changed.
  bool alters(const ColumnQuery& query, const std::optional<SortPosition>& last) const;
  /// Whether a document came, went or changed its text, so that a plan made before may be out of date.
  bool changes_text(CollectionIndex collection) const;

 private:
  struct Parts;
  std::shared_ptr<const Parts> parts_;
};

}  // namespace freshet

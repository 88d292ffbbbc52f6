#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "searchnode/index/column_index.h"
#include "searchnode/live/anchor_index.h"
#include "searchnode/query/messages.h"

namespace freshet::live {

/// The documents that some updates touched, as they were before and as they are after. Made once, it tells any number
/// of live searches whether they need to run again. Immutable.
class ChangeSet {
 public:
  /// `keys` are `ColumnIndex::changed_keys(before.next(), after.next())`.
  ChangeSet(index::ReadView before, index::ReadView after, std::span<const index::ChangedKey> keys);

  /// Those that have touched documents.
  std::vector<CollectionIndex> collections() const;
  /// As they were and as they are. Valid as long as this object.
  std::vector<DocRef> documents(CollectionIndex collection) const;

  /// As `alters`, for a query whose hits may lie anywhere.
  bool touches(const ColumnQuery& query) const;
  /// `last` is the last hit that the query had before, if it filled its limit. False if no match in which a field that
  /// the query reads has changed stands at or before it, before or after, and no count can have changed.
  bool alters(const ColumnQuery& query, const std::optional<SortPosition>& last) const;
  /// False if no touched document passes the filter of a task with `nearest` and is near enough, before or after.
  bool reaches_near(const Task& task) const;
  /// Whether a document was updated both before and after `since`, in a field that the task reads. A response that was
  /// made then saw it in a state that neither view has.
  bool hides_state_from(const Task& task, Sequence since) const;
  /// Whether a document came, went or changed its text, so that a plan made before may be out of date.
  bool changes_text(CollectionIndex collection) const;
  /// Whether a form or a split of a word that the task asks about has come into the column, or left it.
  bool changes_forms(const Task& task) const;

 private:
  struct Parts;
  std::shared_ptr<const Parts> parts_;
};

/// False if the changes cannot have altered the response from which `with_last_hits` made this request.
bool touches(const ChangeSet& changes, const ColumnRequest& request);
/// Whether a plan that was made from the request's statistics may name other terms today.
bool changes_forms(const ChangeSet& changes, const ColumnRequest& request);
/// Whether the response, made at `since`, may rest on a state that the other tests cannot see.
bool hides_state_from(const ChangeSet& changes, const ColumnRequest& request, Sequence since);
/// Whether a query for statistics has no scope, so that only changes of text bear on it.
bool counts_all(const ColumnQuery& query);

}  // namespace freshet::live

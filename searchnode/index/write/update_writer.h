#pragma once

#include <span>
#include <vector>

#include "searchnode/index/write/versions.h"

namespace freshet::index {

/// Throws `FormatError` unless the update's collection, fields and types are the schema's.
void require_fit(const Schema& schema, const Update& update);

/// Applies runs of updates, each run as one step. Not thread-safe.
///
/// All that takes time (finding keys, analysing text, building a segment, deleting) happens on drafts while readers go
/// on. They wait only while the drafts are put in place and the changed values stored.
class UpdateWriter {
 public:
  UpdateWriter(Versions& versions, DocId ordered_from) : versions_(versions), ordered_from_(ordered_from) {}

  /// The updates fit the schema, and are consumed. Returns whether a document came, went or was
  /// indexed anew.
  bool apply(std::span<Update> updates);

 private:
  struct Store {
    CollectionIndex collection;
    FieldIndex field;
    DocAddress address;
    const Value* value;
  };
  struct Draft {
    CollectionIndex collection;
    Shared<CollectionState> state;
  };

  void plan(const ColumnState& state, std::span<Update* const> updates);
  /// Plans the updates of one key, and returns the document if it must be indexed.
  const Update* plan_key(const CollectionState& state, std::span<Update* const> updates,
                         std::vector<DocAddress>& erased);
  bool plan_put_in_place(const Segment& segment, DocAddress address, const Update& put);
  void plan_stores(const CollectionState& state, const Update& patch);
  void commit(ColumnState& state, std::span<const Update> updates);

  Versions& versions_;
  DocId ordered_from_;
  const Value null_;
  std::vector<Store> stores_;
  std::vector<Draft> drafts_;
};

}  // namespace freshet::index

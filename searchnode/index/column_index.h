#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "common/schema/batch.h"
#include "common/schema/update.h"
#include "searchnode/index/field_mask.h"

namespace freshet::index {

struct ColumnState;
struct CollectionState;

/// A column as it stood at one point in its sequence. It never changes and holds up no update: while it lives, the
/// writer copies the pages that it changes. Cheap to take and to copy, usable on any thread, and may outlive the index.
class ReadView {
 public:
  explicit ReadView(std::shared_ptr<const ColumnState> state) : state_(std::move(state)) {}

  const Generation& generation() const;
  const Collection& collection(CollectionIndex collection) const;
  Column column() const;
  /// The view reflects exactly the updates before this one.
  Sequence next() const;
  /// No update from this one on has changed the collection.
  Sequence unchanged_since(CollectionIndex collection) const;

  /// Expired ones included.
  std::uint64_t documents(CollectionIndex collection) const;
  std::size_t segments() const;
  std::size_t memory_bytes() const;

  /// As a put that lists the fields that are not null.
  std::optional<Update> document(CollectionIndex collection, std::string_view key) const;
  /// The documents whose keys come after `after`, or all, in key order, until `visit` returns false.
  void for_each_document(CollectionIndex collection, std::optional<std::string_view> after,
                         const std::function<bool(const Update&)>& visit) const;

  /// The caller checks the stream afterwards.
  void write_checkpoint(std::ostream& out) const;

  const ColumnState& state() const { return *state_; }
  const CollectionState& state(CollectionIndex collection) const;

 private:
  std::shared_ptr<const ColumnState> state_;
};

struct IndexOptions {
  /// Without, segments are merged only by `settle`, and by `apply` once there are too many.
  bool background = true;
  /// Larger segments would get no term vectors.
  std::uint32_t max_segment_documents = (1 << 21) - 1;
  /// No merge makes a segment that is larger than both this and a fifth of the index.
  std::uint64_t merge_bytes = std::uint64_t{256} << 20;
  /// Smaller segments are scanned, and get no value orders.
  std::uint32_t min_ordered_documents = 1024;
};

struct ChangedKey {
  CollectionIndex collection = 0;
  Key key;
  FieldMask written = 0;
};

/// All collections of one generation on one column. One thread at a time may call `load`, `finish_load` and `apply`;
/// the rest is thread-safe.
class ColumnIndex {
 public:
  /// Empty, at sequence 0.
  ColumnIndex(Generation generation, Column column, IndexOptions options = {});
  /// From a checkpoint. Throws `FormatError` if it is damaged, of another generation or column, or of a format or a
  /// text analysis that this build does not have.
  ColumnIndex(Generation generation, Column column, std::istream& checkpoint, IndexOptions options = {});
  ColumnIndex(ColumnState state, IndexOptions options);
  ~ColumnIndex();

  /// Fills an empty index, on every core, with puts whose keys all differ. Views show them after `finish_load`. Either
  /// throws `FormatError` for a bad update.
  void load(const UpdateList& documents);
  void finish_load(Sequence next);

  /// Skips the updates before `next()`; the batch must not begin after it. An update that is damaged or does not fit
  /// the schema throws `FormatError`, and leaves the index at some point before it.
  void apply(const Batch& batch);

  ReadView read() const;
  Sequence next() const;

  /// One for each update in [from, to), in their order. Empty if they are no longer remembered.
  std::optional<std::vector<ChangedKey>> changed_keys(Sequence from, Sequence to) const;

  /// Does now what the background would do once updates pause, and returns when it is done.
  void settle();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace freshet::index

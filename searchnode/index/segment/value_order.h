#pragma once

#include <cstdint>
#include <vector>

#include "searchnode/index/segment/projection.h"
#include "searchnode/index/storage/number_array.h"

namespace freshet::index {

/// The numbers from `low` to `high`, both included.
struct NumberRange {
  std::int64_t low = kLeast;
  std::int64_t high = kGreatest;

  bool holds(std::int64_t number) const { return number >= low && number <= high; }
};

/// A segment's documents by the number that a field had when this was built, then by id. It is the posting list of a
/// keyword, the index of a range and the order for browsing at once. Immutable.
class ValueOrder {
 public:
  struct Entry {
    std::int64_t number;
    DocId doc;
  };

  ValueOrder() = default;
  explicit ValueOrder(const NumberArray& numbers);
  /// `entries` ascend by document.
  explicit ValueOrder(std::vector<Entry> entries);

  /// The documents with a number in the range, and a few dozen at most on either side of them.
  Docs around(NumberRange range) const;
  Docs nulls() const { return Docs(docs_).subspan(fence_places_.back()); }

  Docs all() const { return docs_; }
  /// Of the field that has the order `other`. May be null.
  std::shared_ptr<const Projection> projection_of(const ValueOrder& other) const {
    return projections_.of(other.projections_, docs_.size());
  }

  std::size_t memory_bytes() const { return bytes_of(docs_) + bytes_of(fence_numbers_) + bytes_of(fence_places_); }
  void save(ArchiveWriter& out) const;
  void restore(ArchiveReader& in, DocId documents);

 private:
  void arrange(std::vector<Entry> entries);

  std::vector<DocId> docs_;  ///< those with null come last
  /// Only some numbers are kept, each with the place of its first document. One more place ends the last.
  std::vector<std::int64_t> fence_numbers_;
  std::vector<std::uint32_t> fence_places_;
  Projections projections_;
};

}  // namespace freshet::index

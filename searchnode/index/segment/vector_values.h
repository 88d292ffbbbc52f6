#pragma once

#include "searchnode/index/segment/doc_map.h"
#include "searchnode/index/vectors/vector_lists.h"

namespace freshet::index {

/// A field's vectors, as they came, and their index. Near ones lie together. Immutable.
class VectorValues {
 public:
  VectorValues() = default;
  VectorValues(const Field& field, ValuesByDoc values);
  VectorValues(std::span<const VectorValues* const> sources, const DocMap& map);

  VectorSpace space() const { return space_; }
  const VectorLists& lists() const { return lists_; }
  std::size_t size() const { return docs_.size(); }
  /// `kNoEntry` for null.
  VectorEntry entry_of(DocId doc) const { return entries_[doc]; }
  /// They ascend within a list.
  DocId doc_of(VectorEntry entry) const { return docs_[entry]; }
  const char* value_at(VectorEntry entry) const { return &values_[entry * space_.value_bytes()]; }
  Value operator[](DocId doc) const;

  std::size_t memory_bytes() const;
  void save(ArchiveWriter& out) const;
  void restore(ArchiveReader& in, const Field& field, DocId documents);

 private:
  /// The arguments are those of `VectorLists`, with each value's document.
  void fill(std::span<const char* const> values, Docs docs, const VectorLists& model,
            std::span<const VectorEntry> origins);

  VectorSpace space_;
  std::vector<char> values_;          ///< by entry
  std::vector<DocId> docs_;           ///< by entry
  std::vector<VectorEntry> entries_;  ///< by document
  VectorLists lists_;
};

}  // namespace freshet::index

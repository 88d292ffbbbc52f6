#pragma once

#include "searchnode/index/segment/doc_map.h"
#include "searchnode/index/storage/string_table.h"

namespace freshet::index {

/// A field's strings or arrays of strings, as they came. Each long one is compressed on its own, so that a hit never
/// pays for its neighbours and a merge only copies. Immutable.
class StoredValues {
 public:
  StoredValues() = default;
  explicit StoredValues(ValuesByDoc values);
  StoredValues(std::span<const StoredValues* const> sources, const DocMap& map);

  bool is_null(DocId doc) const { return entries_[doc].empty(); }
  const StringList& entries() const { return entries_; }
  Value operator[](DocId doc) const;

  std::size_t memory_bytes() const { return entries_.memory_bytes(); }
  void save(ArchiveWriter& out) const { entries_.save(out); }
  void restore(ArchiveReader& in, DocId documents);

 private:
  StringList entries_;  ///< empty for null, else a byte of flags and the content
};

}  // namespace freshet::index

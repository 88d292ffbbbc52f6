#pragma once

#include <cstddef>
#include <vector>

#include "searchnode/index/storage/doc_id.h"

namespace freshet::index {

/// A compressed set of documents. This is the only door to Roaring, and uses only what 0.2 and 4 both have.
class DocSet {
 public:
  DocSet();
  DocSet(const DocSet& other);
  DocSet& operator=(const DocSet&) = delete;
  ~DocSet();

  std::size_t size() const { return size_; }
  bool contains(DocId doc) const;
  void add(DocId doc);
  /// Appends the documents, ascending.
  void list(std::vector<DocId>& out) const;

 private:
  void* bitmap_;  ///< a roaring_bitmap_t, whose namespace differs between versions
  std::size_t size_ = 0;
};

}  // namespace freshet::index

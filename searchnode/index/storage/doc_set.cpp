#include "searchnode/index/storage/doc_set.h"

#include <roaring/roaring.h>

namespace freshet::index {
namespace {

roaring_bitmap_t* as_roaring(void* bitmap) {
  return static_cast<roaring_bitmap_t*>(bitmap);
}

}  // namespace

DocSet::DocSet() : bitmap_(roaring_bitmap_create()) {}

DocSet::DocSet(const DocSet& other) : bitmap_(roaring_bitmap_copy(as_roaring(other.bitmap_))), size_(other.size_) {}

DocSet::~DocSet() {
  roaring_bitmap_free(as_roaring(bitmap_));
}

bool DocSet::contains(DocId doc) const {
  return roaring_bitmap_contains(as_roaring(bitmap_), doc);
}

void DocSet::add(DocId doc) {
  size_ += roaring_bitmap_add_checked(as_roaring(bitmap_), doc) ? 1 : 0;
}

void DocSet::list(std::vector<DocId>& out) const {
  const std::size_t before = out.size();
  out.resize(before + size_);
  roaring_bitmap_to_uint32_array(as_roaring(bitmap_), out.data() + before);
}

}  // namespace freshet::index

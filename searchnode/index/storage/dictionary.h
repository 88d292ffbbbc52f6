#pragma once

#include <string_view>

#include "searchnode/index/storage/shared.h"
#include "searchnode/index/storage/string_table.h"

namespace freshet::index {

/// The values of a keyword field in one segment: those that it was built with, sorted, and after them those that
/// updates in place have added. A copy is cheap, and does not see what is added to the original.
class Dictionary {
 public:
  Dictionary() : Dictionary(StringTable()) {}
  explicit Dictionary(StringTable sorted) : sorted_size_(sorted.size()), sorted_(std::move(sorted)) {}

  std::uint32_t size() const { return sorted_size_ + added(); }
  std::uint32_t added() const { return added_ ? added_->size() : 0; }
  const StringList& sorted() const { return sorted_->list(); }

  std::string_view operator[](Ordinal i) const {
    return i < sorted_size_ ? (*sorted_)[i] : (*added_)[i - sorted_size_];
  }

  /// Or `kNoOrdinal`.
  Ordinal find(std::string_view value) const {
    const Ordinal built = sorted_->find(value);
    const Ordinal later = built == kNoOrdinal && added_ ? added_->find(value) : kNoOrdinal;
    return later == kNoOrdinal ? built : sorted_size_ + later;
  }
  Ordinal intern(std::string_view value) {
    const Ordinal known = find(value);
    return known != kNoOrdinal ? known : sorted_size_ + added_.edit().intern(value);
  }

  /// Whether one is a copy of the other, so that an ordinal means the same in both.
  bool same_as(const Dictionary& other) const { return sorted_.same_as(other.sorted_); }

  std::size_t added_bytes() const { return added_ ? added_->memory_bytes() : 0; }
  std::size_t memory_bytes() const { return sorted_->memory_bytes() + added_bytes(); }
  void save(ArchiveWriter& out) const {
    sorted_->save(out);
    (added_ ? *added_ : StringTable()).save(out);
  }
  void restore(ArchiveReader& in) {
    sorted_.edit().restore(in);
    added_.edit().restore(in);
    sorted_size_ = sorted_->size();
  }

 private:
  std::uint32_t sorted_size_ = 0;
  Shared<StringTable> sorted_;
  Shared<StringTable> added_;
};

}  // namespace freshet::index

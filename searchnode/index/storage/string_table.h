#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "searchnode/index/storage/archive.h"
#include "searchnode/index/storage/doc_id.h"

namespace freshet::index {

/// The first eight bytes as a number, which decides most comparisons.
inline std::uint64_t head_of(std::string_view string) {
  std::uint64_t head = 0;
  string.copy(reinterpret_cast<char*>(&head), sizeof head);
  return __builtin_bswap64(head);
}

/// Strings end to end, 4 GB at most. While all have one length, as integer and uuid keys do, it keeps no offsets.
class StringList {
 public:
  std::uint32_t size() const { return size_; }
  std::string_view operator[](Ordinal i) const {
    if (offsets_.empty()) {
      return {bytes_.data() + std::size_t{i} * stride_, stride_};
    }
    return {bytes_.data() + offsets_[i], offsets_[i + 1] - offsets_[i]};
  }
  /// What reading a string touches first.
  const void* place_of(Ordinal i) const {
    return offsets_.empty() ? static_cast<const void*>((*this)[i].data()) : &offsets_[i];
  }
  std::size_t byte_size() const { return bytes_.size(); }

  void push_back(std::string_view string);
  void reserve(std::size_t bytes) { bytes_.reserve(bytes); }
  void shrink_to_fit();

  // For sorted lists.
  Ordinal lower_bound(std::string_view string) const;
  /// The same where it is not before `from`, and quicker the nearer it is.
  Ordinal lower_bound_from(Ordinal from, std::string_view string) const;
  Ordinal upper_bound(std::string_view string) const;
  /// The strings that begin with `prefix`, as [first, second).
  std::pair<Ordinal, Ordinal> with_prefix(std::string_view prefix) const;

  std::size_t memory_bytes() const { return bytes_of(bytes_) + bytes_of(offsets_); }
  void save(ArchiveWriter& out) const;
  void restore(ArchiveReader& in);

 private:
  std::vector<char> bytes_;
  std::vector<std::uint32_t> offsets_;
  std::uint32_t size_ = 0;
  std::uint32_t stride_ = 0;
};

/// Distinct strings, with a hash table from each to its ordinal.
class StringTable {
 public:
  StringTable() = default;
  explicit StringTable(StringList distinct);

  static std::uint64_t hash(std::string_view string);

  const StringList& list() const { return list_; }
  std::uint32_t size() const { return list_.size(); }
  std::string_view operator[](Ordinal i) const { return list_[i]; }

  /// Or `kNoOrdinal`.
  Ordinal find(std::string_view string) const { return find(string, hash(string)); }
  Ordinal find(std::string_view string, std::uint64_t hash) const;
  /// Appends the string if it is new.
  Ordinal intern(std::string_view string);
  /// The same strings in order. `ranks` gets the new ordinal of each old one.
  StringTable sorted(std::vector<Ordinal>& ranks) const;

  std::size_t memory_bytes() const { return list_.memory_bytes() + bytes_of(slots_); }
  void save(ArchiveWriter& out) const { list_.save(out); }
  void restore(ArchiveReader& in);

 private:
  void rehash(std::size_t capacity);
  void place(Ordinal ordinal, std::uint64_t hash);

  StringList list_;
  /// Linear probing. A slot holds ordinal + 1 in the bits that number the slots, and bits of the hash above them, so
  /// that a probe seldom reads a string that it does not want.
  std::vector<std::uint32_t> slots_;
};

}  // namespace freshet::index

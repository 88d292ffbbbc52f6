#pragma once

#include <bit>
#include <cstdint>
#include <iosfwd>
#include <type_traits>
#include <vector>

#include "common/runtime/error.h"

namespace freshet::index {

static_assert(std::endian::native == std::endian::little, "checkpoints hold arrays as they lie in memory");

template <typename T>
concept Plain = std::has_unique_object_representations_v<T> || std::is_same_v<T, float>;

/// Writes arrays, each with its length and checksums. Every checksum is seeded with the one before it, so that arrays
/// cannot be swapped or dropped unnoticed.
class ArchiveWriter {
 public:
  explicit ArchiveWriter(std::ostream& out) : out_(out) {}

  template <Plain T>
  void value(const T& value) {
    write(&value, sizeof value);
  }
  template <Plain T>
  void array(const std::vector<T>& values) {
    value(std::uint64_t{values.size()});
    write(values.data(), values.size() * sizeof(T));
  }

 private:
  void write(const void* data, std::size_t size);

  std::ostream& out_;
  std::uint64_t checksum_ = 0;
};

/// Reads what an `ArchiveWriter` wrote, and throws `FormatError` before it hands out a damaged byte.
class ArchiveReader {
 public:
  explicit ArchiveReader(std::istream& in) : in_(in) {}

  template <Plain T>
  T value() {
    T result;
    read(&result, sizeof result);
    return result;
  }
  template <Plain T>
  void array(std::vector<T>& values) {
    const auto size = value<std::uint64_t>();
    require(size <= UINT32_MAX, "an array is too long");
    values.resize(size);
    read(values.data(), size * sizeof(T));
  }

  static void require(bool holds, const char* otherwise);

 private:
  void read(void* data, std::size_t size);

  std::istream& in_;
  std::uint64_t checksum_ = 0;
};

template <typename T>
std::size_t bytes_of(const std::vector<T>& values) {
  return values.capacity() * sizeof(T);
}

}  // namespace freshet::index

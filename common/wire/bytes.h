#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

namespace freshet::wire {

/// An unsigned integer, or an enum of one. On the wire it is big-endian.
template <typename T>
concept Number = std::is_unsigned_v<T> || std::is_enum_v<T>;

template <Number T>
void append(std::string& out, T value) {
  char bytes[sizeof(T)];
  for (std::size_t i = 0; i < sizeof(T); ++i) {
    bytes[i] = static_cast<char>(static_cast<std::uint64_t>(value) >> (8 * (sizeof(T) - 1 - i)));
  }
  out.append(bytes, sizeof(T));
}

/// Reads untrusted bytes. Past their end it gives zeros and remembers that it failed, so callers check once.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  template <Number T>
  T read() {
    std::uint64_t value = 0;
    for (const char byte : bytes(sizeof(T))) {
      value = value << 8 | static_cast<unsigned char>(byte);
    }
    return static_cast<T>(value);
  }

  std::string_view bytes(std::size_t count) {
    if (count > rest_.size()) {
      failed_ = true;
      return rest_ = {};
    }
    const std::string_view result = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return result;
  }

  std::string_view rest() const { return rest_; }
  bool failed() const { return failed_; }

 private:
  std::string_view rest_;
  bool failed_ = false;
};

}  // namespace freshet::wire

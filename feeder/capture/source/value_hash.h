#pragma once

#include <xxhash.h>

#include "common/schema/update.h"

namespace freshet::capture {

/// For telling whether a field has changed. Not a stored format.
inline std::uint64_t hash_value(const Value& value, std::uint64_t seed) {
  struct Hash {
    std::uint64_t seed;

    std::uint64_t operator()(std::monostate) const { return ~seed; }
    std::uint64_t operator()(std::int64_t number) const { return bytes(&number, sizeof number); }
    std::uint64_t operator()(double number) const { return bytes(&number, sizeof number); }
    std::uint64_t operator()(const GeoPoint& point) const { return bytes(&point, sizeof point); }
    std::uint64_t operator()(const std::string& text) const { return bytes(text.data(), text.size()); }
    std::uint64_t operator()(const std::vector<std::string>& texts) const {
      std::uint64_t hash = seed;
      for (const std::string& text : texts) hash = Hash{hash}(text);
      return hash;
    }
    std::uint64_t bytes(const void* data, std::size_t size) const { return XXH3_64bits_withSeed(data, size, seed); }
  };
  return std::visit(Hash{seed}, value);
}

}  // namespace freshet::capture

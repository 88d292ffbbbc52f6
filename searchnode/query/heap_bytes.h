#pragma once

#include <boost/pfr/core.hpp>
#include <cstddef>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

namespace freshet::inline query {

/// About how much memory a value owns beside its own size. It sees into plain structs, as the compact form does.
template <typename T>
std::size_t heap_bytes(const T& value) {
  std::size_t bytes = 0;
  [[maybe_unused]] const auto add = [&](const auto& part) { bytes += heap_bytes(part); };
  if constexpr (std::is_trivially_copyable_v<T>) {
    return 0;
  } else if constexpr (std::is_same_v<T, std::string>) {
    bytes = value.size() < sizeof(T) / 2 ? 0 : value.size();
  } else if constexpr (requires { value.capacity(); }) {
    bytes = value.size() * sizeof(typename T::value_type);
    for (const auto& item : value) {
      add(item);
    }
  } else if constexpr (requires { value.index(); }) {
    std::visit(add, value);
  } else if constexpr (requires { *value; }) {
    if (value) {
      add(*value);
    }
  } else {
    boost::pfr::for_each_field(value, add);
  }
  return bytes;
}

}  // namespace freshet::inline query

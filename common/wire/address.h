#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "common/schema/ids.h"

namespace freshet::wire {

/// An IPv4 address, in host byte order.
using Host = std::uint32_t;

std::optional<Host> parse_host(const std::string& text);

inline bool is_multicast(Host host) {
  return host >> 28 == 0xe;
}

/// The address of one of this host's interfaces, given that or the device's name. Throws `UsageError`.
Host resolve_interface(const std::string& interface);

struct Address {
  Host host = 0;
  std::uint16_t port = 0;

  /// Reads what `to_string` writes.
  static std::optional<Address> parse(std::string_view text);
  std::string to_string() const;

  auto operator<=>(const Address&) const = default;
};

}  // namespace freshet::wire

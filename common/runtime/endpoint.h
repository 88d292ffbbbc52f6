#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace freshet {

/// An IP address and a port.
struct Endpoint {
  std::string address;
  std::uint16_t port = 0;

  /// Reads `127.0.0.1:7480`, `[::1]:7480` or `localhost:7480`. Throws `UsageError`.
  static Endpoint parse(std::string_view text);
  /// Also takes `search1:7480` and `:7480`, whose `address` is then the name, or empty. It looks nothing up.
  static Endpoint parse_named(std::string_view text);
  std::string to_string() const;
  bool is_numeric() const;
  bool is_loopback() const;
  bool is_wildcard() const;

  auto operator<=>(const Endpoint&) const = default;
};

}  // namespace freshet

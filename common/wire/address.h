#pragma once

#include <sys/socket.h>

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "common/schema/ids.h"

namespace freshet::wire {

/// An IPv4 or IPv6 address.
class Host {
 public:
  /// An IPv4 address, in host byte order.
  constexpr Host(std::uint32_t v4 = 0) : low_(v4) {}
  constexpr Host(std::uint64_t high, std::uint64_t low) : v6_(true), high_(high), low_(low) {}

  bool is_v6() const { return v6_; }
  bool is_unspecified() const { return high_ == 0 && low_ == 0; }
  bool is_loopback() const { return v6_ ? high_ == 0 && low_ == 1 : low_ >> 24 == 127; }
  /// An IPv6 address that means nothing without its device.
  bool is_link_local() const { return high_ >> 54 == 0x3fa; }
  friend bool is_multicast(Host host) { return host.v6_ ? host.high_ >> 56 == 0xff : host.low_ >> 28 == 0xe; }

  Host operator+(std::uint32_t steps) const;
  std::string to_string() const;

  /// IPv4 comes first.
  auto operator<=>(const Host&) const = default;

 private:
  friend struct Address;

  bool v6_ = false;
  std::uint64_t high_ = 0;
  std::uint64_t low_ = 0;
};

bool is_multicast(Host host);
std::optional<Host> parse_host(const std::string& text);

/// What the kernel takes and gives for an address.
struct NativeAddress {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;

  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }
};

struct Address {
  Host host;
  std::uint16_t port = 0;

  /// Reads what `to_string` writes.
  static std::optional<Address> parse(std::string_view text);
  std::string to_string() const;

  /// Its family must be `AF_INET` or `AF_INET6`.
  static Address from_native(const sockaddr* native);
  NativeAddress to_native() const;

  auto operator<=>(const Address&) const = default;
};

}  // namespace freshet::wire
